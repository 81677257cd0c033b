//! What a target's object says of other targets: those that it links, and those that it waits for.

use model::{Backtrace, OrderedMap, OrderedSet, TargetId, TargetKind, Traced, cat, list};
use serde_json::{Value as Json, json};

use super::codemodel::id;
use super::target::Describer;
use super::{some, string};
use crate::dependencies::Order;
use crate::expression::Scope;
use crate::link::{Item, Use};

type References = OrderedMap<TargetId, Backtrace>;

impl<'a> Describer<'a> {
    /// The link language has a say only in what is linked.
    pub fn scope_of_links(&self, purpose: Use) -> Scope<'a> {
        let unit = self.unit;
        if purpose == Use::Link && unit.kind.compiles() && !unit.imported {
            unit.link_scope()
        } else {
            unit.library_scope(purpose)
        }
    }

    fn references(&mut self, targets: &References) -> Json {
        let unit = self.unit;
        some(
            targets
                .iter()
                .map(|(&to, origin)| json!({ "backtrace": self.graph.add(origin), "id": id(&unit.other(to)) })),
        )
    }

    fn items(&mut self, items: &[Item], purpose: Use) -> Json {
        let (unit, mut listed) = (self.unit, Vec::new());
        for run in items.chunk_by(|left, right| left.group == right.group) {
            let mark = |name| Item { name, origin: run[0].origin.clone(), ..Item::default() };
            let group = run[0].group.iter();
            listed.extend(group.clone().map(|(feature, members)| {
                mark(cat!("<LINK_GROUP:", feature, ":", list::join_with(members.elements(), "|"), ">"))
            }));
            listed.extend(run.iter().filter(|item| !unit.is_offered_object(item)).cloned());
            listed.extend(group.map(|(feature, _)| mark(cat!("</LINK_GROUP:", feature, ">"))));
        }
        some(listed.iter().filter(|item| purpose == Use::Link || item.target.is_some()).map(|item| {
            json!({
                "backtrace": self.graph.add(&item.origin).or_else(|| self.graph.add(&unit.origin)),
                "fragment": item.target.is_none().then(|| string(&item.name)),
                "id": item.target.map(|target| id(&unit.other(target))),
            })
        }))
    }

    pub fn add_dependencies(&mut self, target: &mut Json, order: Option<&Order>) {
        let unit = self.unit;
        let is_linkable = unit.kind != TargetKind::Executable || unit.is_on("ENABLE_EXPORTS");
        for (purpose, own, offered) in [
            (Use::Link, "linkLibraries", "interfaceLinkLibraries"),
            (Use::Compile, "compileDependencies", "interfaceCompileDependencies"),
        ] {
            target[own] = self.items(&unit.own_items_in(self.scope_of_links(purpose)), purpose);
            if is_linkable {
                target[offered] = self.items(&unit.interface_items(unit.library_scope(purpose)), purpose);
            }
        }
        let mut ordered: References = self.named_by(unit.id).collect();
        if let Some(order) = order.filter(|_| unit.is_in_build()) {
            let linked: OrderedSet<_> = unit.own_items(Use::Link).iter().filter_map(|item| item.target).collect();
            let objects = unit.sources().object_libraries.iter().copied().filter(|id| !linked.contains(id));
            target["objectDependencies"] =
                self.references(&objects.clone().map(|id| (id, unit.origin.clone())).collect());
            let owner = Some(unit.header_owner().id).filter(|&owner| owner != unit.id);
            let reached: OrderedSet<_> = unit.closure(Use::Compile).iter().collect();
            let implied = objects
                .chain(unit.owners_of_linked_objects())
                .filter(|id| !reached.contains(id))
                .chain(owner)
                .map(|id| (id, Backtrace::NONE));
            for (id, origin) in unit.tracing().targets.clone().into_iter().chain(implied) {
                ordered.entry(id).or_insert(origin);
            }
            target["dependencies"] = self.references(&self.with_origins(order.direct(unit.id), &ordered));
        }
        ordered.sort_by_key(|&id, _| &unit.generator.model[id].name);
        target["orderDependencies"] = self.references(&ordered);
    }

    /// What `add_dependencies()` gave a target.
    fn named_by(&self, id: TargetId) -> impl Iterator<Item = (TargetId, Backtrace)> {
        let (model, owner) = (self.unit.generator.model, self.unit.other(id).target);
        let find = |name: &Traced| Some((model.find_target(owner.directory, &name.value)?, name.origin.clone()));
        owner.dependencies.iter().filter_map(find)
    }

    fn with_origins(&self, needed: &[TargetId], ordered: &References) -> References {
        let linked = [Use::Link, Use::Compile].map(|purpose| self.linked_through(purpose));
        let unbuilt =
            linked.iter().chain([ordered]).flat_map(References::keys).filter(|&&id| !self.unit.other(id).is_in_build());
        let inherited: References = unbuilt.flat_map(|&id| self.named_by(id)).collect();
        let named: References = self.named_by(self.unit.id).collect();
        let origin = |id: &TargetId| {
            [&named].into_iter().chain(&linked).chain([ordered, &inherited]).find_map(|known| known.get(id))
        };
        needed.iter().map(|id| (*id, origin(id).cloned().unwrap_or_default())).collect()
    }
}
