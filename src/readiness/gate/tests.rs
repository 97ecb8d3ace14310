use super::*;

const FRAME: f32 = 0.25;
const COMPILING: Obstacle = Obstacle::Compiling("Toon");

/// Frames of a quarter of a second, and a `max_wait` of twelve of them.
struct Game {
    gate: MaterialFxReadiness,
    warnings: Warnings,
    start: Start,
    is_seen: bool,
    enemy: Entity,
}

impl Game {
    fn new(start: Start) -> Self {
        let gate = MaterialFxReadiness::new(Duration::from_secs(3));
        Self {
            gate,
            warnings: default(),
            start,
            is_seen: true,
            enemy: Entity::from_raw_u32(1).unwrap(),
        }
    }

    fn next_enemy(&mut self) {
        self.enemy = Entity::from_raw_u32(self.enemy.index_u32() + 1).unwrap();
    }

    fn frame(&mut self, obstacles: &[Obstacle]) -> Option<f32> {
        self.gate.begin_frame(self.gate.now + Duration::from_secs_f32(FRAME));
        for obstacle in obstacles {
            self.gate.report(self.enemy, obstacle.clone(), &self.warnings);
        }
        let played = self.gate.start(self.enemy, self.start, FRAME, &self.warnings);
        if self.is_seen {
            self.gate.note_seen(self.enemy);
        }
        played
    }

    /// Out of at most 100.
    fn frames_held(&mut self, obstacles: impl Fn(usize) -> Vec<Obstacle>) -> usize {
        (0..100).take_while(|&frame| self.frame(&obstacles(frame)).is_none()).count()
    }
}

fn model() -> Obstacle {
    Obstacle::ModelLoading("orc.glb".into())
}

#[test]
fn with_nothing_in_the_way_it_plays_its_first_frame() {
    let mut game = Game::new(Start::Other);
    assert_eq!(game.frame(&[]), Some(FRAME));
    assert!(game.gate.all_ready());
    game.next_enemy();
    assert_eq!(game.frame(&[Obstacle::Refining]), Some(FRAME));
    assert!(!game.gate.is_ready(game.enemy));
}

#[test]
fn a_compile_holds_it_and_the_frame_that_ends_the_hold_is_not_played() {
    let mut game = Game::new(Start::Other);
    let frames = [&[COMPILING][..], &[COMPILING], &[Obstacle::Refining], &[COMPILING]];
    assert_eq!(frames.map(|obstacles| game.frame(obstacles)), [None, None, Some(0.0), Some(FRAME)]);
    assert_eq!(game.warnings.count(), 0);
}

#[test]
fn the_wait_is_counted_once_whatever_it_is_for() {
    let mut game = Game::new(Start::Other);
    let changing = |frame: usize| vec![Obstacle::LookLoading(format!("{frame}.ron"))];
    assert_eq!(game.frames_held(changing), 12);
    assert_eq!(game.warnings.count(), 1);
}

#[test]
fn what_never_arrives_is_waited_for_once_and_reported_once() {
    let name = || "it".to_owned();
    for stuck in [
        model(),
        Obstacle::LookLoading(name()),
        Obstacle::ShaderMissing(name()),
        Obstacle::Undrawable(name()),
    ] {
        let mut game = Game::new(Start::Other);
        assert_eq!(game.frames_held(|_| vec![stuck.clone()]), 12, "{stuck:?}");
        game.next_enemy();
        assert_eq!(game.frames_held(|_| vec![stuck.clone()]), 0, "{stuck:?}");
        assert_eq!(game.warnings.count(), 1, "{stuck:?}");
        assert_eq!(game.gate.all_ready(), stuck != model(), "{stuck:?}");
    }
}

#[test]
fn only_an_appear_outwaits_its_model_and_then_has_its_whole_wait_for_shaders() {
    let mut game = Game::new(Start::Appearing);
    game.is_seen = false;
    assert_eq!(game.frames_held(|_| vec![model()]), 100);
    assert_eq!(game.warnings.count(), 1);
    game.is_seen = true;
    assert_eq!(game.frames_held(|_| vec![COMPILING]), 12);
}

#[test]
fn an_unseen_effect_loses_no_time() {
    let mut game = Game::new(Start::Other);
    game.is_seen = false;
    assert_eq!([(); 2].map(|()| game.frame(&[COMPILING])), [None, Some(2.0 * FRAME)]);
}

#[test]
fn a_max_wait_of_zero_never_holds() {
    let mut game = Game::new(Start::Other);
    game.gate.max_wait = Duration::ZERO;
    assert_eq!(game.frames_held(|_| vec![COMPILING, model()]), 0);
    assert_eq!(game.warnings.count(), 0);
}
