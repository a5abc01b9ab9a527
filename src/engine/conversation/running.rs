//! The turn that an agent is in the middle of, for the gate's transcript check.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::Result;

use super::JudgedTurn;
use super::assembly;
use super::memory::{Memory, Store};
use crate::checks::conversation::Conversation;
use crate::engine::Policy;
use crate::facts::agents::Agent;
use crate::facts::agents::Source;
use crate::facts::prose::OwnRules;
use crate::model::Event;
use crate::system::environment;
use crate::system::git::Place;
use crate::system::store::log::Origin;
use crate::system::transcripts;
use crate::system::transcripts::tail::Tail;

/// An interrupted turn never reports its end, so after this long without an event it counts as over.
const MOST_IDLE_IN_AGENT: Duration = Duration::from_secs(30 * 60);
const MOST_IDLE_ELSEWHERE: Duration = Duration::from_secs(30);

/// The findings since the user last spoke, or `None` if no agent's turn is making this commit.
pub fn running_turn(place: &Place, policy: &Policy) -> Result<Option<JudgedTurn>> {
    let turn = match remembered(place) {
        Some(memory) if memory.turn.is_running => {
            Some((memory.id.clone(), with_latest_words(&memory, &policy.own_rules()?)))
        }
        Some(_) => None,
        None => from_transcript(place, policy)?,
    };
    Ok(turn.map(|(id, conversation)| {
        let origin = Origin { repository: Some(place.name()), conversation: Some(id), ..Origin::default() };
        let findings = assembly::weigh(conversation.turn_findings(), &policy.config, &origin);
        JudgedTurn { findings, removals: conversation.removals().clone() }
    }))
}

/// What the hooks know of the conversation that started this process.
fn remembered(place: &Place) -> Option<Memory> {
    let folder = place.state_dir();
    let load = |store: Store| {
        Some(store.load(&mut Vec::new())).filter(|memory| !memory.id.is_empty() || memory.parent.is_some())
    };
    let ids: Vec<_> =
        Agent::all().filter_map(|agent| environment::variable(agent.shell.id_variable?)).collect();
    if !ids.is_empty() {
        let memory = ids
            .iter()
            .filter_map(|id| load(Store::find(place, id)))
            .max_by_key(|memory| memory.turn.is_running)?;
        return memory.parent.clone().map_or(Some(memory), |parent| load(Store::find(place, &parent)));
    }
    let most_idle = match Agent::all().filter_map(|agent| agent.shell.mark_variable).any(environment::has) {
        true => MOST_IDLE_IN_AGENT,
        // A person at a terminal.
        false if io::stderr().is_terminal() => return None,
        false => MOST_IDLE_ELSEWHERE,
    };
    let running = Store::running(&folder).filter_map(|store| Some((store.idle_for()?, store)));
    load(running.filter(|(idle, _)| *idle <= most_idle).min_by_key(|(idle, _)| *idle)?.1)
}

/// Hooks are not told what the agent says between tool calls, such as "All tests pass, committing."
pub fn with_latest_words(memory: &Memory, own: &OwnRules) -> Conversation {
    let mut conversation = memory.conversation.clone();
    let events = memory.transcript.as_ref().map(|file| Tail::read(file, 0).events).unwrap_or_default();
    let is_unanswered = |event: &&Event| matches!(event, Event::Tool(call) if call.output.is_none());
    let mut earlier = events.iter().rev().skip_while(is_unanswered);
    if let Some(words @ Event::Assistant { .. }) =
        earlier.next().filter(|_| events.last().iter().any(is_unanswered))
    {
        conversation.take(words, own);
    }
    conversation
}

fn from_transcript(place: &Place, policy: &Policy) -> Result<Option<(String, Conversation)>> {
    let Some(file) = transcripts::of_this_shell(&place.root) else { return Ok(None) };
    if Tail::read(&file, 0).last_words().is_some() {
        return Ok(None);
    }
    let own = policy.own_rules()?;
    let mut conversation = assembly::begin(Some(&place.root), &policy.config, &mut Vec::new())?;
    let source = transcripts::read(&file, &mut |event| conversation.take(&event, &own));
    // A transcript that has only just begun is no reason to fail a commit.
    let Ok(Source::Conversation { id, .. }) = source else { return Ok(None) };
    Ok(Some((id.unwrap_or_default(), conversation)))
}
