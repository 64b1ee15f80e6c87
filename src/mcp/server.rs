//! The protocol, on stdin and stdout.

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::Target;
use super::input::Input;
use crate::ops::Reply;
use crate::sys::{Cancel, Env, Error, ErrorKind, IoContext, Result, fs};

/// For calls in progress to stop what they started.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

struct Server {
    target: Target,
    env: Env,
    cancel: Cancel,
}

/// Serves until stdin closes.
pub(crate) fn serve(env: Env, target: Target) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .or_cannot("start", "the MCP server")?;
    let (cancel, overflow) = (Cancel::default(), Cancel::default());
    let server = Server { target, env, cancel: cancel.clone() };
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("the MCP server failed: {cause}"));
    let ended = runtime.block_on(async {
        match server.serve((Input::new(overflow.clone()), tokio::io::stdout())).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    cancel.cancel();
    runtime.shutdown_timeout(TIME_TO_CLEAN_UP);
    overflow.check().map_err(|_| fs::too_large("an MCP message")).and(ended)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(self.target.server_name(), env!("CARGO_PKG_VERSION")))
    }

    fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        std::future::ready(Ok(ListToolsResult::with_all_items(self.target.tools(&self.env))))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        client: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (target, env, cancel) = (self.target, self.env.clone(), self.cancel.child());
        let on_cancel = cancel.clone();
        // On a thread of its own, so that a long check or task holds up no other call.
        let work = tokio::task::spawn_blocking(move || {
            target.call(env, &request.name, request.arguments.unwrap_or_default(), cancel)
        });
        let Some(ended) = client.ct.run_until_cancelled(work).await else {
            on_cancel.cancel();
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let text = |body: serde_json::Value| {
            vec![ContentBlock::text(body.as_str().map_or_else(|| body.to_string(), str::to_owned))]
        };
        Ok(match ended.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))? {
            Ok(body) => CallToolResult::success(text(body)),
            Err(error) => CallToolResult::error(text(Reply::failure(&error))),
        }
        .into())
    }
}
