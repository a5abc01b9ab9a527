//! One hook call, from its payload to its answer.

use std::fs::File;
use std::io::Read;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::stop;
use super::work_trees::commands_of;
use crate::base::paths::slashed;
use crate::base::{json, text};
use crate::checks::conversation::Conversation;
use crate::engine::Policy;
use crate::engine::conversation::assembly;
use crate::engine::conversation::baseline::Baseline;
use crate::engine::conversation::memory::{Memory, Store, Turn};
use crate::facts::agents::descriptor::FinalWords;
use crate::facts::agents::{Agent, Decision, Hook, Moment, Reply};
use crate::facts::prose::OwnRules;
use crate::facts::transcript::speech;
use crate::model::{Event, Finding};
use crate::output::{self, feedback};
use crate::system::git::Place;
use crate::system::store::log::{self, Origin};
use crate::system::transcripts::tail;
use crate::system::{environment, transcripts};

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// Answers one event in the caller's protocol. Whatever goes wrong, the agent is allowed to go on.
pub fn answer(agent: Agent, is_global: bool, input: impl Read) -> Value {
    let payload = read_payload(input);
    let mut hook = Hook::parse(agent, payload.as_ref().unwrap_or(&Value::Null));
    if let (Moment::AfterTool(_, result), Some(logged), Some(transcript), Ok(payload)) =
        (&mut hook.moment, &hook.caller.hooks.logged_exit_code, &hook.transcript, &payload)
    {
        result.exit_code = result.exit_code.or_else(|| tail::exit_code(transcript, payload, logged));
    }
    // Captured or remote payloads name a folder that is not here.
    let named_folder = hook.folder.clone().filter(|folder| folder.is_dir());
    let folder = named_folder.or_else(|| environment::current_folder().ok()).unwrap_or_default();
    let place = Place::find(&folder);
    let origin = Origin {
        command: "hook",
        repository: place.as_ref().map(Place::name),
        conversation: Some(mem::take(&mut hook.conversation)),
        ..Origin::default()
    };
    let respond = || match (&payload, &hook.moment) {
        (Err(error), _) => Err(anyhow!("{error:#}")),
        (_, Moment::Other) => Ok(Reply::default()),
        _ => Session::open(&hook, is_global, &folder, place, origin.clone())?.respond(agent),
    };
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(respond)).unwrap_or_else(|_| Err(anyhow!("internal error")));
    let reply = outcome.unwrap_or_else(|error| {
        let _ = log::append(&[origin.line("ERROR", "internal-error", &format!("{error:#}"))]);
        Reply {
            notice: Some(feedback::line(&format!("The check did not run: {error:#}"))),
            ..Reply::default()
        }
    });
    // Not every agent shows a notice, but all keep a hook's standard error.
    reply.notice.iter().for_each(output::err);
    hook.render(&reply)
}

fn read_payload(input: impl Read) -> Result<Value> {
    let mut bytes = Vec::new();
    input.take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes).context("cannot read the event")?;
    ensure!(
        bytes.len() as u64 <= MAX_PAYLOAD_BYTES,
        "the event is over the limit of {} MiB",
        MAX_PAYLOAD_BYTES >> 20
    );
    let payload: Value = json::parse(&bytes).context("the event on standard input is not JSON")?;
    ensure!(payload.is_object(), "the event on standard input is not a JSON object");
    Ok(payload)
}

/// The id of the conversation of `agent` that last handed work to a sub-agent, and is waiting for it.
fn delegating_conversation(state_folder: &Path, agent: Agent) -> Option<String> {
    let running = Store::running(state_folder).map(|store| (store.saved_at(), store.load(&mut Vec::new())));
    let waiting =
        running.filter(|(_, memory)| memory.agent == agent.name && memory.turn.open_delegations > 0);
    waiting.max_by_key(|(saved_at, _)| *saved_at).map(|(_, memory)| memory.id)
}

/// One conversation, locked for the length of a hook call.
pub struct Session<'a> {
    pub hook: &'a Hook,
    pub is_global: bool,
    /// Outside a repository, only the conversation is judged.
    pub place: Option<Place>,
    pub root: PathBuf,
    /// Where the agent is, with forward slashes.
    pub folder: String,
    pub state_folder: PathBuf,
    pub policy: Policy,
    pub memory: Memory,
    pub origin: Origin,
    pub warnings: Vec<String>,
    /// What a trial has kept from the agent.
    withheld: Vec<String>,
    store: Store,
    is_sub_agent: bool,
    /// Whether there is something to save. Most calls before a tool have nothing.
    pub has_changed: bool,
    _lock: Option<File>,
}

impl<'a> Session<'a> {
    fn open(
        hook: &'a Hook,
        is_global: bool,
        folder: &Path,
        place: Option<Place>,
        mut origin: Origin,
    ) -> Result<Self> {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let root = place.as_ref().map_or_else(|| folder.clone(), |place| place.root.clone());
        let state_folder = place.as_ref().map(Place::state_dir).or_else(environment::own_folder);
        let state_folder =
            state_folder.context("there is no repository and no home folder to keep state in")?;
        let mut warnings = Vec::new();
        let find =
            |id: &str| place.as_ref().map_or_else(|| Store::new(&state_folder, id), |it| Store::find(it, id));
        let id = origin.conversation.clone().unwrap_or_default();
        if let (Moment::Stop(None), FinalWords::InEarlierEvent) =
            (&hook.moment, hook.caller.hooks.final_words)
        {
            stop::await_answer(&find(&id));
        }
        let mut open = |id: &str| {
            let store = find(id);
            // Without the lock nothing can be saved either, which is reported then.
            let lock = store.lock().ok();
            (Memory { id: id.to_owned(), ..store.load(&mut warnings) }, store, lock)
        };
        let mut opened = open(&id);
        let is_new = opened.0.policy.is_empty() && opened.0.parent.is_none();
        if is_new && hook.caller.hooks.has_unnamed_sub_agents && matches!(hook.moment, Moment::BeforeTool(_))
        {
            opened.0.parent = delegating_conversation(&state_folder, hook.caller);
            if opened.0.parent.is_some() {
                opened.1.save(&opened.0)?;
            }
        }
        let parent = opened.0.parent.clone();
        if let Some(parent) = &parent {
            drop(opened);
            opened = open(parent);
            origin.conversation = Some(parent.clone());
        }
        let (mut memory, store, lock) = opened;
        let policy = Policy::in_force(&root).unwrap_or_else(|error| {
            let warning = format!("The config was not applied: {error:#}");
            warnings.extend(memory.said.first_time("config", &warning).then_some(warning));
            Policy::default()
        });
        warnings.extend(policy.notes.iter().filter(|note| memory.said.first_time("config", note)).cloned());
        Ok(Session {
            hook,
            is_global,
            place,
            root,
            folder: slashed(&folder),
            state_folder,
            policy,
            memory,
            origin,
            has_changed: !warnings.is_empty() || !matches!(hook.moment, Moment::BeforeTool(_)),
            warnings,
            withheld: Vec::new(),
            store,
            is_sub_agent: parent.is_some(),
            _lock: lock,
        })
    }

    fn respond(mut self, named: Agent) -> Result<Reply> {
        let is_about_a_tool =
            matches!(self.hook.moment, Moment::BeforeTool(_) | Moment::AfterTool(..) | Moment::Spawn(_));
        if self.is_sub_agent && !is_about_a_tool {
            return Ok(Reply::default());
        }
        if self.has_been_handled(named) {
            return self.store.save(&self.memory).map(|()| Reply::default());
        }
        self.prepare();
        self.origin.is_trial = self.policy.config.trial;
        // Every finding of a turn is about the work since its prompt.
        let turn = format!("{} {:?}", self.memory.id, self.memory.turn.began_at);
        self.origin.scope = Some(text::digest([turn])[..12].to_owned());
        let reply = self.dispatch();
        let saved = if self.has_changed { self.store.save(&self.memory) } else { Ok(()) };
        let mut reply = reply?;
        if let Err(error) = saved {
            self.warnings.push(format!("This event was not recorded: {error:#}"));
            // Refusals that cannot be counted would never end.
            if let (Moment::Stop(_), Decision::Block(reason)) = (&self.hook.moment, &mut reply.decision) {
                reply = Reply { notice: Some(mem::take(reason)), ..Reply::default() };
            }
        }
        let lines: Vec<_> = self
            .warnings
            .iter()
            .map(|warning| self.origin.line("ERROR", "internal-error", warning))
            .collect();
        if !lines.is_empty() {
            let _ = log::append(&lines);
        }
        let warnings = self.warnings.iter().map(|warning| feedback::line(warning));
        let notices = reply.notice.into_iter().chain(self.withheld).chain(warnings);
        reply.notice = notices.reduce(|all, more| format!("{all}\n{more}"));
        Ok(reply)
    }

    /// The message for the agent. In a trial there is none, and the user is told instead.
    pub fn objection(&mut self, opening: &str, findings: &[Finding], closing: &str) -> Option<String> {
        if self.policy.config.trial {
            self.withheld.push(feedback::of_trial(findings));
            return None;
        }
        Some(feedback::message(opening, findings, closing))
    }

    fn dispatch(&mut self) -> Result<Reply> {
        match &self.hook.moment {
            Moment::Prompt(message) => return self.prompt(message).map(Reply::from),
            Moment::BeforeTool(request) => return self.before_tool(request).map(Reply::from),
            Moment::AfterTool(request, outcome) => {
                return self
                    .after_tool(request, outcome)
                    .map(|decision| self.or_pending_advice(decision).into());
            }
            Moment::Answer(words) => {
                self.memory.turn.answer = (words.len(), text::digest([words]));
                self.hear(Event::Assistant { text: words.clone() });
            }
            Moment::Stop(words) => return self.stop(words.as_deref()),
            Moment::End => self.memory.turn.is_running = false,
            Moment::Spawn(child) => {
                let memory = Memory { parent: Some(self.memory.id.clone()), ..Memory::default() };
                Store::new(&self.state_folder, child).save(&memory)?;
            }
            Moment::Other => {}
        }
        Ok(Reply::default())
    }

    /// An agent may run the project's hooks, the user's and Claude Code's for one event.
    fn has_been_handled(&mut self, named: Agent) -> bool {
        let event = match &self.hook.moment {
            Moment::Prompt(text) => vec!["prompt", text],
            Moment::Answer(text) => vec!["answer", text],
            Moment::AfterTool(request, _) => {
                let subjects =
                    request.calls.iter().filter_map(|call| call.command.as_deref().or(call.path.as_deref()));
                subjects.chain(["tool"]).collect()
            }
            Moment::Stop(_) => vec!["stop"],
            _ => return false,
        };
        self.memory
            .deliveries
            .is_duplicate(&event, &format!("{named}{}", if self.is_global { "+" } else { "" }))
    }

    /// Takes in the standing prohibitions and, if the hooks came in late, the conversation so far.
    fn prepare(&mut self) {
        let (is_new, was_damaged) = (self.memory.policy.is_empty(), !self.warnings.is_empty());
        let is_prompt = matches!(self.hook.moment, Moment::Prompt(_));
        if is_new {
            self.memory.conversation = Conversation::new(Some(&self.root));
            self.memory.agent = self.hook.caller.to_string();
            self.memory.turn.is_running = true;
            self.store.prune();
        }
        if !self.is_sub_agent
            && self.hook.transcript.is_some()
            && (is_prompt || self.memory.transcript.is_none())
        {
            self.memory.transcript.clone_from(&self.hook.transcript);
        }
        // Only compared with its last value, so its spelling is free to change.
        let policy = text::digest([format!("{:?}", self.policy.config.agent)]);
        if is_prompt || policy != self.memory.policy {
            let mut notes = Vec::new();
            let adopted = assembly::adopt_standing_bans(
                &mut self.memory.conversation,
                Some(&self.root),
                Some(self.hook.caller),
                &self.policy.config,
                &mut notes,
            );
            notes.extend(adopted.err().map(|error| format!("An instruction file was not read: {error:#}")));
            notes.into_iter().for_each(|note| self.warn_once("instructions", note));
            self.memory.policy = policy;
            self.has_changed = true;
        }

        if is_new && (!is_prompt || was_damaged) {
            self.catch_up();
        }
    }

    fn catch_up(&mut self) {
        let mut edited = match &self.hook.moment {
            Moment::AfterTool(request, _) => {
                self.localised(request).calls.iter().flat_map(|call| self.changed_paths(call)).collect()
            }
            _ => Vec::new(),
        };
        if let Some(file) = self.hook.transcript.as_ref().filter(|file| file.is_file()) {
            let own = self.own_rules();
            // An unreadable transcript leaves an empty conversation, which is what there was before.
            let _ = transcripts::read(file, &mut |event| match &event {
                // The call that is being asked about is in there too.
                Event::Tool(call) if call.output.is_none() && call.exit_code.is_none() => {}
                _ => {
                    if let Event::Tool(call) = &event {
                        edited.extend(self.changed_paths(call));
                    }
                    self.memory.conversation.take(&event, &own);
                }
            });
        }
        if let Err(error) = self.with_baseline(|work| work.begin_late(&edited)) {
            self.warnings.push(format!("The work tree was not read: {error:#}"));
        }
    }

    fn prompt(&mut self, message: &str) -> Result<Decision> {
        for call in self.memory.jobs.announced(message) {
            let commands = commands_of(&call);
            self.watch(call, &commands);
        }
        // Other hooks' reasons may be replayed along with ours.
        let is_replay = self.memory.turn.is_running
            && self.memory.turn.refusals > 0
            && speech::feedback_span(message).is_some();
        self.memory.turn.is_running = true;
        let Some(text) = self.memory.jobs.typed(message).filter(|_| !is_replay) else {
            return Ok(Decision::Allow);
        };
        // What has changed since the last event was changed by someone else.
        let (mut edited, last_event) = (mem::take(&mut self.memory.turn.edited), self.store.saved_at());
        edited.retain(|path| self.modified_at(path) <= last_event);
        let turn = &mut self.memory.turn;
        *turn = Turn::default();
        (turn.is_running, turn.began_at) = (true, Some(SystemTime::now()));
        (turn.edited, turn.work_trees) = (edited.clone(), vec![self.root.clone()]);
        turn.hear_prompt(&text);
        let advice = self.advise_on(&text);
        self.hear(Event::User { text });
        self.with_baseline(|work| work.begin_turn(&edited)).map(|_| advice)
    }

    /// Takes in what the user or the agent said.
    pub fn hear(&mut self, event: Event) {
        let own = self.own_rules();
        self.memory.conversation.take(&event, &own);
    }

    pub fn own_rules(&mut self) -> OwnRules {
        self.policy.own_rules().unwrap_or_else(|error| {
            self.warn_once("rules", format!("Your own rules were not applied: {error:#}"));
            OwnRules::default()
        })
    }

    fn warn_once(&mut self, occasion: &str, warning: String) {
        self.warnings.extend(self.memory.said.first_time(occasion, &warning).then_some(warning));
    }

    pub fn modified_at(&self, path: &str) -> Option<SystemTime> {
        self.root.join(path).symlink_metadata().ok()?.modified().ok()
    }

    /// Opens the repository, which is too slow for the common path. Nothing happens outside one.
    pub fn with_baseline<T>(&mut self, task: impl FnOnce(&mut Baseline) -> Result<T>) -> Result<Option<T>> {
        self.place.clone().map(|place| self.with_baseline_of(&place, task)).transpose()
    }

    pub fn with_baseline_of<T>(
        &mut self,
        place: &Place,
        task: impl FnOnce(&mut Baseline) -> Result<T>,
    ) -> Result<T> {
        let file = Store::new(&place.state_dir(), &self.memory.id).work_file();
        task(&mut Baseline::open(place, file, &mut self.warnings)?)
    }

    pub fn runs_file(&self) -> PathBuf {
        self.store.runs_file()
    }

    pub fn log(&mut self, findings: &[Finding]) {
        let lines: Vec<_> = findings.iter().map(|finding| self.origin.line_for(finding)).collect();
        if let Some(Some(warning)) = (!lines.is_empty()).then(|| log::append_or_warn(&lines)) {
            output::err(format!("harsh-critic: {warning}"));
        }
    }
}
