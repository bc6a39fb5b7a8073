//! Hands the records of a restored or forked world to the systems of a new schedule.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::origin::{Identity, Origin, Saved, hash, pair};
use super::{SystemId, SystemRecord, SystemRecords};
use crate::system::{ParamError, Setup};

/// A system that looks for its record.
pub(crate) struct Claim<'a> {
    pub owner: &'a Arc<str>,
    pub identity: &'a Arc<Identity>,
}

struct Adoption<'a> {
    claim: &'a Claim<'a>,
    record: usize,
    /// For each of the system's conditions, which of the record's it continues. It is absent if
    /// the record does not say whose its locals are.
    conditions: Option<Vec<Option<usize>>>,
}

impl SystemRecord {
    /// A record from a file that holds only names has nothing but its order to go by.
    fn saved(&self, trusts_order: bool) -> Saved {
        let by_name =
            || Origin { name: hash(&self.name), runs_once: self.runs_once, ..Origin::default() };
        Saved {
            origin: self.identity.as_ref().map_or_else(by_name, |identity| identity.system),
            needs_proof: !trusts_order && self.identity.is_some() && !self.locals.is_empty(),
        }
    }

    fn saved_conditions(&self, trusts_order: bool) -> Option<Vec<Saved>> {
        let origins = &self.identity.as_ref()?.conditions;
        let saved = |(&origin, &count): (&Origin, &usize)| Saved {
            origin,
            needs_proof: !trusts_order && count != 0,
        };
        (self.local_counts.len() == origins.len() + 1)
            .then(|| origins.iter().zip(&self.local_counts).map(saved).collect())
    }

    /// Puts the locals in the order of the new system's conditions, with its own last.
    fn reorder_locals(&mut self, conditions: &[Option<usize>]) {
        let mut locals = std::mem::take(&mut self.locals).into_iter();
        let parts = self.local_counts.drain(..).map(|count| locals.by_ref().take(count).collect());
        let mut parts: Vec<Vec<_>> = parts.collect();
        for part in conditions.iter().copied().chain([Some(parts.len() - 1)]) {
            let locals = part.map(|part| std::mem::take(&mut parts[part])).unwrap_or_default();
            self.local_counts.push(locals.len());
            self.locals.extend(locals);
        }
    }
}

impl SystemRecords {
    fn plan_adoptions<'a>(
        &self,
        claims: &'a [Claim<'a>],
        trusts_order: bool,
    ) -> Result<Vec<Adoption<'a>>, &'a str> {
        let owner_of = |record: &SystemRecord| record.owner.as_ptr().addr();
        let address = |claim: &Claim<'_>| Arc::as_ptr(claim.owner).addr();
        let owners = FxHashSet::from_iter(self.0.iter().map(owner_of));
        let claimants = FxHashSet::from_iter(claims.iter().map(address));
        let claims = Vec::from_iter(claims.iter().filter(|it| !owners.contains(&address(it))));
        let is_free =
            |&at: &usize| self.0[at].unclaimed && !claimants.contains(&owner_of(&self.0[at]));
        let free = Vec::from_iter((0..self.0.len()).filter(is_free));
        if claims.is_empty() || free.is_empty() {
            return Ok(Vec::new());
        }

        let new = Vec::from_iter(claims.iter().map(|claim| claim.identity.system));
        let saved = Vec::from_iter(free.iter().map(|&at| self.0[at].saved(trusts_order)));
        let pairs = pair(&new, &saved).map_err(|at| &**claims[at].owner)?;
        let pairs = claims.iter().zip(pairs).filter_map(|(&claim, at)| Some((claim, free[at?])));
        let adoptions = pairs.map(|(claim, record)| {
            let saved = self.0[record].saved_conditions(trusts_order);
            let conditions = saved.map(|saved| pair(&claim.identity.conditions, &saved));
            Ok(Adoption {
                claim,
                record,
                conditions: conditions.transpose().or(Err(&**claim.owner))?,
            })
        });
        adoptions.collect()
    }

    /// Fails where [`adopt`](Self::adopt) would.
    pub fn check_claims<'a>(
        &self,
        claims: &'a [Claim<'a>],
        trusts_order: bool,
    ) -> Result<(), &'a str> {
        self.plan_adoptions(claims, trusts_order).map(drop)
    }

    /// Gives each system that has no record the unclaimed one that it continues, if there is one.
    /// If there is no telling for some system, it changes nothing and returns that system's name.
    pub fn adopt<'a>(
        &mut self,
        claims: &'a [Claim<'a>],
        trusts_order: bool,
    ) -> Result<(), &'a str> {
        for Adoption { claim, record, conditions } in self.plan_adoptions(claims, trusts_order)? {
            let record = &mut self.0[record];
            match conditions {
                Some(conditions) => record.reorder_locals(&conditions),
                None => record.local_counts.clear(),
            }
            (record.owner, record.unclaimed) = (Arc::downgrade(claim.owner), false);
            record.runs_once = claim.identity.system.runs_once;
            record.identity = Some(claim.identity.clone());
        }
        Ok(())
    }

    /// Notes what a system is, for the schedule that may one day take its record over.
    pub fn identify(&mut self, id: SystemId, identity: &Arc<Identity>) {
        self.0[id.0].identity = Some(identity.clone());
    }
}

impl Setup<'_> {
    /// Prepares one of a system's conditions, or after them the system itself. The later parts'
    /// locals are set aside meanwhile, so a part that has gained a local cannot take one of theirs.
    pub(crate) fn init_part(
        &mut self,
        part: usize,
        init: impl FnOnce(&mut Self) -> Result<(), ParamError>,
    ) -> Result<(), ParamError> {
        let (id, first) = (self.system_id.0, self.locals);
        let SystemRecord { locals, local_counts, .. } = &mut self.world.state.records.0[id];
        let end =
            local_counts.get(part).map(|&count| first.saturating_add(count).min(locals.len()));
        let later = end.map(|end| locals.split_off(end));
        let outcome = init(self);
        let SystemRecord { locals, local_counts, .. } = &mut self.world.state.records.0[id];
        if let Some(later) = later {
            locals.splice(self.locals.min(locals.len()).., later);
        }
        local_counts.resize(local_counts.len().max(part + 1), 0);
        local_counts[part] = self.locals - first;
        outcome
    }
}
