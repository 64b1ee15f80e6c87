//! The leader's memory of the task list, from which it hands out tasks without reading the folder.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::run::{Stop, TaskCounts};
use crate::sys::{Cancel, Result};
use crate::team::store::{Status, Task, Team, id_order};

/// Workers that began closer together than this leave each other's earmarks alone.
const HEAD_START: Duration = Duration::from_millis(500);

struct Card {
    order: (u64, String),
    status: Status,
    owner: String,
    role: Option<String>,
    depends_on: Vec<String>,
}

/// A worker, as far as the choice of its tasks goes.
#[derive(Clone)]
pub(super) struct Seat {
    pub(super) name: String,
    pub(super) role: String,
    /// A read-only worker gets only tasks for its role, unless the whole team is read-only.
    pub(super) takes_any: bool,
}

pub(super) struct Board<'a> {
    team: &'a Team,
    seats: &'a [Seat],
    /// The only tasks that may be taken.
    only: Option<&'a HashSet<String>>,
    cards: HashMap<String, Card>,
    pending: BTreeSet<(u64, String)>,
    journal_read: u64,
    /// By task: the claim's token, and the switch that stops the work when the claim is lost.
    active: HashMap<String, (Option<String>, Cancel)>,
    /// By worker: the task for which it has started a process, and when. Others never idle for it.
    earmarks: HashMap<String, (String, Instant)>,
    /// By worker: when it last took a task.
    claimed_at: HashMap<String, Instant>,
    /// Counts every change, so that the leader can tell when there is nothing new.
    pub(super) revision: u64,
    /// No more tasks are handed out.
    pub(super) closed: bool,
    pub(super) stop: Option<Stop>,
}

impl<'a> Board<'a> {
    /// Reads the list, and frees the tasks that the workers of an earlier leader held.
    pub(super) fn load(team: &'a Team, seats: &'a [Seat], only: Option<&'a HashSet<String>>) -> Result<Self> {
        let tasks = team.lock_tasks()?;
        let mut board = Self {
            team,
            seats,
            only,
            cards: HashMap::new(),
            pending: BTreeSet::new(),
            journal_read: team.journal_length(),
            active: HashMap::new(),
            earmarks: HashMap::new(),
            claimed_at: HashMap::new(),
            revision: 0,
            closed: false,
            stop: None,
        };
        for task in team.tasks()? {
            let mut task = task?;
            let was_ours = || {
                board.is_seat(&task.owner)
                    || team.roster().heartbeat(&task.owner).ok().flatten().is_some_and(|beat| beat.led)
            };
            if task.status.is_held() && was_ours() {
                task.release();
                tasks.save(&mut task)?;
            }
            board.note(&task);
        }
        Ok(board)
    }

    /// Takes in what has changed, whoever changed it.
    pub(super) fn refresh(&mut self) -> Result<()> {
        if self.team.journal_length() == self.journal_read {
            return Ok(());
        }
        let tasks = self.team.lock_tasks()?;
        for id in tasks.changed_since(&mut self.journal_read)? {
            match self.team.task(&id)? {
                Some(task) => self.note(&task),
                None => self.forget(&id),
            }
        }
        Ok(())
    }

    fn note(&mut self, task: &Task) {
        self.forget(&task.id);
        if task.status == Status::Pending {
            self.pending.insert(task.order());
        }
        if let Some((token, cancel)) = self.active.get(&task.id)
            && (*token != task.claim_token || !task.status.is_held())
        {
            cancel.cancel();
        }
        let card = Card {
            order: task.order(),
            status: task.status,
            owner: task.owner.clone(),
            role: task.role.clone(),
            depends_on: task.depends_on.clone(),
        };
        self.cards.insert(task.id.clone(), card);
    }

    fn forget(&mut self, id: &str) {
        self.revision += 1;
        if let Some(card) = self.cards.remove(id) {
            self.pending.remove(&card.order);
        }
    }

    /// Claims the first task that is ready for `seat`. `cancel` is thrown if the claim is lost.
    pub(super) fn claim(&mut self, seat: &Seat, cancel: &Cancel) -> Result<Option<Task>> {
        self.refresh()?;
        loop {
            let Some(id) = self.choose(seat) else {
                return Ok(None);
            };
            let tasks = self.team.lock_tasks()?;
            let Some(mut task) = self.team.task(&id)? else {
                self.forget(&id);
                continue;
            };
            // A script may have been quicker.
            self.note(&task);
            if self.ready_for(seat).any(|ready| *ready == id) {
                task.claim(&seat.name, Status::InProgress);
                task.merged_commit.take_if(|_| task.built_commit.is_none());
                tasks.save(&mut task)?;
                self.note(&task);
                self.earmarks.retain(|worker, (marked, _)| *worker != seat.name && *marked != id);
                self.claimed_at.insert(seat.name.clone(), Instant::now());
                self.active.insert(id, (task.claim_token.clone(), cancel.clone()));
                return Ok(Some(task));
            }
        }
    }

    fn choose(&self, seat: &Seat) -> Option<String> {
        let own =
            self.earmarks.get(&seat.name).and_then(|(own, _)| self.ready_for(seat).find(|id| *id == own));
        own.or_else(|| self.unmarked(seat, None)).or_else(|| self.ready_for(seat).next()).cloned()
    }

    /// It takes over the earmark of a worker that has been busy for longer, so that no task waits behind a slow one.
    pub(super) fn earmark(&mut self, seat: &Seat) -> Option<Task> {
        let stale = self.claimed_at.get(&seat.name).and_then(|at| at.checked_sub(HEAD_START));
        let id = self.unmarked(seat, stale).filter(|_| !self.closed)?.clone();
        self.earmarks.retain(|_, (marked, _)| *marked != id);
        self.earmarks.insert(seat.name.clone(), (id.clone(), Instant::now()));
        self.team.task(&id).ok().flatten().filter(|task| task.built_commit.is_none())
    }

    /// Earmarks from before `stale` don't count.
    fn unmarked(&self, seat: &Seat, stale: Option<Instant>) -> Option<&String> {
        self.ready_for(seat)
            .find(|id| !self.earmarks.values().any(|(marked, at)| marked == *id && Some(*at) > stale))
    }

    fn ready_for(&self, seat: &Seat) -> impl Iterator<Item = &String> {
        self.ready().filter(move |(_, card)| self.suits(card, seat)).map(|(id, _)| id)
    }

    pub(super) fn leave(&mut self, id: &str) {
        self.revision += 1;
        self.active.remove(id);
    }

    fn ready(&self) -> impl Iterator<Item = (&String, &Card)> {
        let is_completed =
            |id: &String| self.cards.get(id).is_some_and(|card| card.status == Status::Completed);
        let is_free =
            |id: &&String| !self.active.contains_key(*id) && self.only.is_none_or(|only| only.contains(*id));
        let pending = self.pending.iter().map(|(_, id)| id).filter(is_free).map(|id| (id, &self.cards[id]));
        pending.filter(move |(_, card)| card.depends_on.iter().all(is_completed))
    }

    fn suits(&self, card: &Card, seat: &Seat) -> bool {
        match &card.role {
            _ if !card.owner.is_empty() => card.owner == seat.name,
            Some(role) if self.seats.iter().any(|seat| seat.role == *role) => seat.role == *role,
            _ => seat.takes_any,
        }
    }

    fn is_seat(&self, name: &str) -> bool {
        self.seats.iter().any(|seat| seat.name == name)
    }

    pub(super) fn is_working(&self) -> bool {
        !self.active.is_empty()
    }

    pub(super) fn has_work(&self) -> bool {
        self.is_working()
            || self.ready().any(|(_, card)| self.seats.iter().any(|seat| self.suits(card, seat)))
    }

    /// A task that somebody outside the team holds or has reserved, and who. Asked when there is no work.
    pub(super) fn awaited(&self) -> Option<String> {
        let held = self.cards.iter().filter(|(_, card)| card.status.is_held());
        let (id, card) = held.chain(self.ready()).min_by_key(|(id, _)| id_order(id))?;
        Some(format!("task {id}, which belongs to {:?}", card.owner))
    }

    pub(super) fn counts(&self) -> TaskCounts {
        TaskCounts::of(self.cards.values().map(|card| card.status))
    }
}
