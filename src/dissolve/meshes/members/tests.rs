use super::*;

struct Tree(App);

impl Tree {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), plugin))
            .init_asset::<DissolveStyle>()
            .add_systems(Update, (note_edited_roots, update_models, update_parts).chain());
        Self(app)
    }

    fn mesh(&mut self, more: impl Bundle) -> Entity {
        self.0.world_mut().spawn((Mesh3d::default(), more)).id()
    }

    fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    /// Runs a frame.
    fn roots<const N: usize>(&mut self, meshes: [Entity; N]) -> [Option<Entity>; N] {
        self.0.update();
        meshes.map(|mesh| self.0.world().get::<Part>(mesh).map(|part| part.root))
    }

    /// Runs a frame.
    fn dirty(&mut self) -> Vec<Entity> {
        self.0.world_mut().resource_mut::<DirtyParts>().0.clear();
        self.0.update();
        self.0.world().resource::<DirtyParts>().0.clone()
    }
}

#[test]
fn the_nearest_dissolve_wins_and_an_opt_out_ends_it() {
    let mut tree = Tree::new();
    let body = tree.mesh(Dissolve::default());
    let arm = tree.mesh(ChildOf(body));
    let sword = tree.mesh((ChildOf(arm), Dissolve::default()));
    let hat = tree.mesh((ChildOf(body), NoDissolve));
    let feather = tree.mesh(ChildOf(hat));
    let all = [body, arm, sword, hat, feather];
    assert_eq!(tree.roots(all), [Some(body), Some(body), Some(sword), None, None]);

    tree.edit(hat).remove::<NoDissolve>();
    tree.edit(sword).remove::<Dissolve>();
    assert_eq!(tree.roots(all), [Some(body); 5]);
    tree.edit(body).remove::<Dissolve>();
    assert_eq!(tree.roots(all), [None; 5]);
    assert!(!tree.edit(body).contains::<Model>());
}

#[test]
fn meshes_join_move_and_leave_later() {
    let mut tree = Tree::new();
    let [orc, elf] = [(); 2].map(|()| tree.mesh(Dissolve::default()));
    let ring = tree.mesh(());
    assert_eq!(tree.roots([ring]), [None]);
    for owner in [orc, elf] {
        tree.edit(ring).insert(ChildOf(owner));
        assert_eq!(tree.roots([ring]), [Some(owner)]);
    }
    tree.edit(ring).remove::<ChildOf>();
    assert_eq!(tree.roots([ring]), [None]);
}

#[test]
fn a_dissolve_gives_the_root_and_a_cuttable_the_layers() {
    let mut tree = Tree::new();
    let house = tree.mesh(Cuttable { layers: 6, ..default() });
    let door = tree.mesh((ChildOf(house), Dissolve::default()));
    assert_eq!(tree.roots([house, door]), [Some(house), Some(door)]);
    tree.edit(house).get_mut::<Cuttable>().unwrap().layers = 8;
    tree.0.update();
    assert_eq!(
        tree.edit(door).get::<Part>(),
        Some(&Part { root: door, cut_layers: 8, is_scenery: false })
    );
}

#[test]
fn a_new_look_assigned_in_place_is_noticed_and_playing_is_not() {
    let mut tree = Tree::new();
    let orc = tree.mesh(Dissolve::default().with_style(DissolveStyle::freeze()));
    assert_eq!(tree.dirty(), [orc]);
    tree.edit(orc).get_mut::<Dissolve>().unwrap().set_progress(0.5);
    assert_eq!(tree.dirty(), []);
    for changed in [
        Dissolve::default(),
        Dissolve::default().with_seed(3),
        Dissolve::default().with_seed(3).with_origin(Vec3::X),
    ] {
        *tree.edit(orc).get_mut().unwrap() = changed;
        assert_eq!(tree.dirty(), [orc]);
    }
}
