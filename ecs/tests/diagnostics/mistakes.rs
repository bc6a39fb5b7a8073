// A newcomer's mistakes, each in a function of its own, with the advice that each must get.
#![allow(unused)]

use filbert_ecs::prelude::*;
use filbert_ecs::{On, Single};

#[derive(Clone)] struct A;
#[derive(Clone)] struct B;
#[derive(Clone)] struct C;
#[derive(Bundle, Clone)] struct Pair { a: A, b: B }

// A bundle where one component is meant.
fn nested(w: &mut World) { w.spawn(((A, B), C)); } //~ join_bundles_with_and
fn nested_last(w: &mut World) { w.spawn((C, 1, 2.0, (A,))); } //~ join_bundles_with_and
fn nested_derived(w: &mut World, pair: Pair) { w.spawn((pair, C)); } //~ join_bundles_with_and
fn nested_in_and(w: &mut World) { w.spawn((C,).and(((A, B),))); } //~ join_bundles_with_and
fn nested_batch(w: &mut World) { w.spawn_batch([((A, B), C)]); } //~ join_bundles_with_and
fn nested_insert(w: &mut World, e: Entity) { w.insert(e, ((A, B), C)); } //~ join_bundles_with_and
fn insert_one(w: &mut World, e: Entity) { w.insert_one(e, (A, B)); } //~ a_bundle_is_not_a_component
fn nested_remove(w: &mut World, e: Entity) { w.remove::<((A, B), C)>(e); } //~ name_each_component
fn nested_remove_all(w: &mut World) { w.remove_all::<(), (Pair, C)>(); } //~ name_each_component
fn remove_one(w: &mut World, e: Entity) { w.remove_one::<Pair>(e); } //~ name_each_component
fn get_tuple(w: &World, e: Entity) { w.get::<(A, B)>(e); } //~ name_each_component
fn hook_tuple(w: &mut World) { w.on_add::<(A, B)>(|_, _| {}); } //~ name_each_component
fn queue_nested(mut c: Commands) { c.spawn(((A, B), C)); } //~ join_bundles_with_and
fn queue_batch(mut c: Commands) { c.spawn_batch([((A, B), C)]); } //~ join_bundles_with_and
fn queue_insert(mut c: Commands, e: Entity) { c.insert(e, ((A, B), C)); } //~ join_bundles_with_and
fn queue_pairs(mut c: Commands, e: Entity) { c.insert_batch([(e, ((A, B), C))]); } //~ join_bundles_with_and
fn queue_one(mut c: Commands, e: Entity, pair: Pair) { c.insert_one(e, pair); } //~ a_bundle_is_not_a_component
fn queue_remove(mut c: Commands, e: Entity) { c.remove::<((A, B), C)>(e); } //~ name_each_component
fn borrow_tuple(w: &mut World) { w.query::<&(A, B)>(); } //~ name_each_component
fn borrow_derived(w: &mut World) { w.run_system(|_: Query<Option<Mut<Pair>>>| {}); } //~ name_each_component

// A filter of something other than one component.
fn with_tuple(w: &mut World) { w.query_filtered::<Entity, With<(A, B)>>(); } //~ write_a_tuple_of_filters
fn without_tuple(w: &World) { w.iter_filtered::<&C, Without<(A, B)>>(); } //~ write_a_tuple_of_filters
fn has_tuple(w: &World) { w.iter::<(&C, Has<(A, B)>)>(); } //~ write_a_tuple_of_filters
fn despawn_tuple(w: &mut World) { w.despawn_all::<With<Pair>>(); } //~ write_a_tuple_of_filters
fn removed_tuple(w: &mut World) { w.run_system(|_: Commands, _: Removed<(A, B)>| {}); } //~ write_a_tuple_of_filters
fn observed_tuple(w: &mut World) { w.add_observer(|_: On<C, With<(A, B)>>| {}); } //~ write_a_tuple_of_filters
fn with_reference(s: &mut Schedule) { s.add(Stage::Update, |_: Query<&C, With<&A>>| {}); } //~ leave_out_the_reference
fn changed_mut(w: &mut World) { w.query_filtered::<(), Or<(With<B>, Changed<&mut A>)>>(); } //~ leave_out_the_reference
fn added_in_set(w: &mut World) { w.run_system(|_: ParamSet<(Single<&C, Added<&A>>,)>| {}); } //~ leave_out_the_reference
fn in_condition() { (|| {}).run_if(|_: Query<(), With<&A>>| true); } //~ leave_out_the_reference
fn with_option(w: &mut World) { w.query_filtered::<(), With<Option<A>>>(); } //~ leave_out_the_option
fn with_with(_: Query<(), With<With<A>>>) {} //~ is not a component
fn borrow_filter(_: Query<&With<A>>) {} //~ it goes in a query's second parameter
fn get_reference(w: &World, e: Entity) { w.get::<&A>(e); } //~ leave_out_the_reference
fn get_mut_reference(w: &mut World, e: Entity) { w.get_mut::<&mut A>(e); } //~ leave_out_the_reference
fn remove_reference(w: &mut World, e: Entity) { w.remove::<(&A,)>(e); } //~ leave_out_the_reference
fn res_reference(w: &mut World) { w.run_system(|_: Option<Res<&A>>| {}); } //~ leave_out_the_reference
fn resource_reference(w: &World) { w.resource::<&A>(); } //~ leave_out_the_reference

// Habits from other libraries.
fn bare(w: &mut World) { w.spawn(A); } //~ write one component as `(component,)`
fn bare_insert(mut c: Commands, e: Entity) { c.insert(e, A); } //~ use `insert_one`
fn bare_remove(w: &mut World, e: Entity) { w.remove::<A>(e); } //~ `remove_one`
fn not_sync(w: &mut World) { w.spawn((A, std::rc::Rc::new(0))); } //~ use `Arc` for `Rc`
fn not_sync_resource(w: &mut World) { w.insert_resource(std::cell::Cell::new(0)); } //~ `insert_non_send`
fn by_value(_: Query<A>) {} //~ write `&A` or `&mut A`
fn by_value_in_tuple(_: Query<(&A, B)>) {} //~ write `&B` or `&mut B`
fn filter_as_data(_: Query<(&A, With<B>)>) {} //~ a filter goes in the second parameter
fn data_as_filter(_: Query<&A, &B>) {} //~ all the data goes in the first parameter
fn component_as_filter(_: Query<&A, B>) {} //~ write `With<T>`
fn or_without_tuple(_: Query<&A, Or<With<B>>>) {} //~ `Or<(…)>` around such a tuple
fn shared_write(w: &World) { w.iter::<&mut A>(); } //~ use `query` on a `&mut World`
fn bare_parameter(s: &mut Schedule) { s.add(Stage::Update, |_: &A| {}); } //~ `Res<T>`
fn world_and_query(s: &mut Schedule) { s.add(Stage::Update, |_: &mut World, _: Query<&A>| {}); } //~ `&mut World` alone
fn plain_local(s: &mut Schedule) { s.add(Stage::Update, |_: Local<A>| {}); } //~ `Scratch<T>`
fn returns_number(s: &mut Schedule) { s.add(Stage::Update, || 1); } //~ returns `()` or `Result<(), E>`
fn called(s: &mut Schedule) { fn system() {} s.add(Stage::Update, system()); } //~ is not a system
fn not_bool() { (|| {}).run_if(|_: Res<A>| {}); } //~ to return `bool`
fn not_reflect(w: &mut World) { w.register::<A>(); } //~ #[derive(Clone, Default, Reflect)]
fn command_output(mut c: Commands) { c.queue(|w| w.spawn((A,))); } //~ end its last expression with `;`

// Derives.
#[derive(Bundle)] enum NotStruct { A } //~ only for a struct
#[derive(Bundle)] struct Borrows<'a>(&'a A); //~ it owns its components
#[derive(Bundle)] struct Unknown(#[bundle(skip)] A); //~ `#[bundle(ignore)]`
#[derive(Bundle)] struct Deep(((A, B), C)); //~ join_bundles_with_and
#[derive(Bundle)] struct Generic<T>((T, B));
#[derive(Bundle)] struct Unmarked<T>(Generic<T>); //~ a_bundle_is_not_a_component
#[derive(QueryData)] struct Lifetime<'a> { a: &'a A } //~ `&'static T`
#[derive(QueryData)] struct Unnamed(&'static A); //~ named fields
#[derive(QueryData)] struct Writes { a: &'static mut A } //~ add `#[query_data(mutable)]`
#[derive(QueryData)] struct Owned { a: A } //~ write `&A` or `&mut A`
#[derive(QueryData)] struct Tuple { a: &'static (A, B) } //~ name_each_component
#[derive(QueryFilter)] struct Borrowed(With<&'static A>); //~ leave_out_the_reference
#[derive(SystemParam)] struct Plain<'w> { a: Local<'w, A> } //~ #[derive(Clone, Default, Reflect)]
#[derive(SystemParam)] struct Hidden<'w> { a: Query<'w, (), With<(A, B)>> } //~ write_a_tuple_of_filters

// None of these is a mistake.
fn fine(w: &mut World, e: Entity, pair: Pair) {
    w.spawn(pair.and((C, "name", 1, Some(A), ())));
    w.query_filtered::<(&Option<A>, &&A), (With<&str>, Flagged<B>)>();
    w.get::<&'static str>(e);
    w.run_system(|_: Res<(A, B)>, _: Local<u8>, _: EventReader<(A, B)>| {});
}
