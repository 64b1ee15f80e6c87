//! Which model a call uses, and why.

use serde::{Deserialize, Serialize};

use super::{Context, Tier, providers, refusals};
use crate::sys::Env;

const DEFAULT: &str = "the default";
const TIERS_DEFAULT: &str = "the tier's default";
/// Every plan has it.
const AUTO: &str = "auto";

/// What a call says about its model. The settings supply the rest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ModelRequest {
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
    /// The role's name and its own tier.
    pub(crate) role: Option<(String, Tier)>,
    /// From `-low`, `-medium` or `-high` after the role.
    pub(crate) tier: Option<Tier>,
    /// `$ecomode`: one tier lower.
    pub(crate) eco: bool,
    /// The role that does the work climbs the tiers.
    pub(crate) escalates: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct ModelChoice {
    pub(crate) model: String,
    /// Tried in order when the account lacks the model.
    pub(crate) fallbacks: Vec<String>,
    pub(crate) effort: Option<String>,
    pub(crate) reason: String,
}

impl ModelChoice {
    pub(crate) fn usable_effort(&self, env: &Env) -> Option<&str> {
        self.effort.as_deref().filter(|effort| !refusals::is_remembered(env, &self.model, Some(effort)))
    }
}

impl Context {
    pub(crate) fn choose_model(&self, request: &ModelRequest) -> ModelChoice {
        let role_settings = request.role.as_ref().and_then(|(role, _)| self.settings.roles.get(role));
        let role_settings = role_settings.cloned().unwrap_or_default();
        let effort = request.effort.clone().or(role_settings.effort).or(self.settings.effort.clone());
        let (mut model, mut reason, mut below) = match (&request.model, &request.role, role_settings.model) {
            // A model that the user named is never swapped for another.
            (Some(model), ..) => (model.clone(), "named in this call".to_owned(), None),
            (None, Some((role, tier)), Some(model)) if request.tier.is_none() && !request.eco => {
                (model, format!("the setting roles.{role}.model"), Some(role_settings.tier.unwrap_or(*tier)))
            }
            (None, Some((role, tier)), _) => {
                let tier = request.tier.or(role_settings.tier).unwrap_or(*tier);
                self.tier_choice(tier, request.eco, &format!("role {role}"))
            }
            (None, None, _) => {
                let (model, source) = self.default_model();
                let tier = [Tier::Haiku, Tier::Sonnet, Tier::Opus]
                    .into_iter()
                    .find(|tier| self.tier_model(*tier).0 == model);
                match tier {
                    Some(tier) if request.eco => self.tier_choice(tier, true, source),
                    None if request.eco => self.tier_choice(Tier::Sonnet, true, source),
                    _ => (model, source.to_owned(), tier.and_then(Tier::lower)),
                }
            }
        };
        let mut fallbacks = Vec::new();
        let mut is_ours = reason.ends_with(DEFAULT) || reason.ends_with(TIERS_DEFAULT);
        while let Some(tier) = below {
            let (candidate, source) = self.tier_model(tier);
            if candidate != model && !fallbacks.contains(&candidate) {
                is_ours |= source == TIERS_DEFAULT;
                fallbacks.push(candidate);
            }
            below = tier.lower();
        }
        if is_ours {
            fallbacks.push(AUTO.to_owned());
        }
        let last = fallbacks.pop();
        fallbacks.retain(|model| !refusals::is_remembered(&self.env, model, None));
        fallbacks.extend(last);
        if !fallbacks.is_empty() && refusals::is_remembered(&self.env, &model, None) {
            reason = format!("{reason}, but {model} was not available within the last day");
            model = fallbacks.remove(0);
        }
        ModelChoice { model, fallbacks, effort, reason }
    }

    /// The tiers that `request` climbs, lightest first, each with another model. Empty where it stays on one.
    pub(crate) fn ladder(&self, request: &ModelRequest) -> Vec<Tier> {
        let mut tiers = vec![Tier::Haiku, Tier::Sonnet, Tier::Opus];
        tiers.dedup_by_key(|tier| self.tier_model(*tier).0);
        tiers.retain(|_| request.escalates && request.model.is_none());
        tiers
    }

    /// What the user should know of a request to escalate.
    pub(crate) fn about_ladder(&self, request: &ModelRequest) -> Option<String> {
        let models: Vec<_> = self.ladder(request).into_iter().map(|tier| self.tier_model(tier).0).collect();
        request.escalates.then(|| match &models[..] {
            [] => "a model is named, so the run does not escalate".to_owned(),
            [only] => {
                format!("every tier is {only}, so there is nothing to escalate to: see the settings tiers.*")
            }
            _ => format!("escalating: {}", models.join(" → ")),
        })
    }

    /// `request` on a rung of its ladder, or on the top one.
    pub(crate) fn on_rung(&self, request: ModelRequest, rung: usize) -> ModelRequest {
        let ladder = self.ladder(&request);
        let Some(&tier) = ladder.get(rung).or(ladder.last()) else { return request };
        let role = request.role.or(Some(("agent".to_owned(), tier)));
        ModelRequest { role, tier: Some(tier), eco: false, ..request }
    }

    fn tier_choice(&self, tier: Tier, eco: bool, why: &str) -> (String, String, Option<Tier>) {
        let used = tier.lower().filter(|_| eco).unwrap_or(tier);
        let lowered =
            if used == tier { String::new() } else { format!(", lowered to {} by $ecomode", used.name()) };
        let (model, source) = self.tier_model(used);
        (model, format!("{why} has tier {}{lowered}; {source}", tier.name()), used.lower())
    }

    pub(crate) fn tier_model(&self, tier: Tier) -> (String, String) {
        if let Some(model) = self.settings.tiers.get(&tier) {
            (model.clone(), format!("the setting tiers.{}", tier.name()))
        } else if providers::source(&self.env).is_some() {
            (self.default_model().0, "an unmapped tier uses the custom provider's model".to_owned())
        } else {
            (tier.default_model().to_owned(), TIERS_DEFAULT.to_owned())
        }
    }

    fn default_model(&self) -> (String, &'static str) {
        let variable = |name| self.env.var(name).map(|model| (model.to_owned(), name));
        (self.settings.model.clone().map(|model| (model, "the setting model")))
            .or_else(|| variable("COPILOT_MODEL"))
            .or_else(|| variable("COPILOT_PROVIDER_MODEL_ID"))
            .or_else(|| {
                providers::listed_model(&self.env).map(|model| (model, "the first model in providers.json"))
            })
            .unwrap_or((Tier::Haiku.default_model().to_owned(), DEFAULT))
    }
}
