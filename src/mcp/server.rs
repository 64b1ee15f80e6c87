//! The protocol on stdin and stdout, through its official SDK.

use std::borrow::Cow;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::Target;
use crate::ops::Reply;
use crate::sys::{Cancel, Env, Error, ErrorKind, IoContext, Result};

/// Each has a thread. Further calls wait for their turn.
const MOST_CALLS_AT_ONCE: usize = 16;
/// For the calls in progress to stop what they started.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);
/// The one version that has batches, which the SDK does not read.
const VERSION_WITH_BATCHES: ProtocolVersion = ProtocolVersion::V_2025_03_26;

struct Server {
    target: Target,
    env: Env,
    cancel: Cancel,
    free_threads: Semaphore,
}

/// Serves until stdin closes.
pub(crate) fn serve(env: Env, target: Target) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.or_cannot("start", "the MCP server")?;
    let cancel = Cancel::default();
    let server =
        Server { target, env, cancel: cancel.clone(), free_threads: Semaphore::new(MOST_CALLS_AT_ONCE) };
    let failed = |cause: String| Error::new(ErrorKind::Io, format!("the MCP server failed: {cause}"));
    let ended = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|cause| failed(cause.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(cause.to_string())),
        }
    });
    cancel.cancel();
    runtime.shutdown_timeout(TIME_TO_CLEAN_UP);
    ended
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(self.target.server_name(), env!("CARGO_PKG_VERSION")))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        ProtocolVersion::KNOWN_VERSIONS
            .iter()
            .filter(|version| **version != VERSION_WITH_BATCHES)
            .cloned()
            .collect()
    }

    fn initialize(
        &self,
        mut request: InitializeRequestParams,
        client: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<InitializeResult, ErrorData>> {
        // Such a client knows the version before, and none after.
        if request.protocol_version == VERSION_WITH_BATCHES {
            request.protocol_version = ProtocolVersion::V_2024_11_05;
        }
        client.peer.set_peer_info(request.clone());
        std::future::ready(self.negotiate_initialize(&request))
    }

    fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        let tools = serde_json::from_value(self.target.tools(&self.env).into());
        std::future::ready(tools.map(ListToolsResult::with_all_items).map_err(internal_error))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        client: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _thread = self.free_threads.acquire().await.map_err(internal_error)?;
        if client.ct.is_cancelled() {
            return Err(internal_error("the call was cancelled"));
        }
        let target = self.target;
        let env = self.env.clone();
        let cancel = self.cancel.child();
        let works_cancel = cancel.clone();
        let mut work = tokio::task::spawn_blocking(move || {
            target.call(env, &request.name, request.arguments.unwrap_or_default(), works_cancel)
        });
        let ended = if let Some(ended) = client.ct.run_until_cancelled(&mut work).await {
            ended
        } else {
            cancel.cancel();
            work.await
        };
        let text = |body: Value| {
            vec![ContentBlock::text(body.as_str().map_or_else(|| body.to_string(), str::to_owned))]
        };
        Ok(match ended.map_err(internal_error)? {
            Ok(body) => CallToolResult::success(text(body)).into(),
            Err(error) => CallToolResult::error(text(Reply::failure(&error))).into(),
        })
    }
}

fn internal_error(cause: impl std::fmt::Display) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
