//! The game's rules.

use lampwick::glam::{Vec2, vec2};
use lampwick_game::{
    scenes::{
        Scene,
        town::{
            Lamplighter, Mode,
            autopilot::Autopilot,
            map::{self, BLOCKS, BRIDGES, CANAL, FOUNTAIN, LAMPS, Plot, TOWN},
            rules::{Intent, NIGHT, Outcome, REACH, Round, WALK_SPEED},
        },
    },
    stage::Stage,
    ui::Controls,
};

fn played_out(mut round: Round, frame_seconds: f32) -> Round {
    let mut player = Autopilot::default();
    while round.outcome.is_none() {
        round.advance(player.intent(&round), frame_seconds);
    }
    round
}

fn standing_at(position: Vec2) -> Round {
    let mut round = Round::default();
    round.position = position;
    round
}

fn walking(walk: Vec2) -> Intent {
    Intent { walk, aim: None }
}

fn aiming(at: Vec2) -> Intent {
    Intent {
        walk: Vec2::ZERO,
        aim: Some(at),
    }
}

#[test]
fn lighting_every_lamp_wins_at_any_frame_rate() {
    for frame_seconds in [1.0 / 240.0, 1.0 / 60.0, 1.0 / 8.0] {
        let round = played_out(Round::default(), frame_seconds);
        assert_eq!(
            (round.outcome, round.lit()),
            (Some(Outcome::Won), LAMPS.len())
        );
        assert!(
            round.elapsed < 0.7 * NIGHT,
            "a person needs time to spare, and had {}",
            NIGHT - round.elapsed
        );
    }
}

#[test]
fn a_quicker_win_scores_more() {
    let mut late = Round::default();
    late.advance(Intent::default(), 20.0);
    let (prompt, late) = (played_out(Round::default(), 0.02), played_out(late, 0.02));
    assert_eq!(late.outcome, Some(Outcome::Won));
    assert!(
        (prompt.score - late.score).abs_diff(1000) < 10,
        "{} and {}",
        prompt.score,
        late.score
    );
}

#[test]
fn dawn_loses_the_round_and_ends_it() {
    let mut round = Round::default();
    round.advance(Intent::default(), NIGHT - 20.0);
    let lost = played_out(round, 0.02);
    assert_eq!(lost.outcome, Some(Outcome::Lost));
    assert!(0 < lost.lit() && lost.lit() < LAMPS.len());

    let mut later = lost.clone();
    later.advance(walking(Vec2::X), 5.0);
    assert_eq!(later, lost);
}

#[test]
fn a_lamp_needs_the_lantern_near_it_on_it_and_held_there() {
    let (lamp, near) = (LAMPS[0], LAMPS[0] + Vec2::Y * 2.0);
    for (position, aim, seconds, lit) in [
        (near, lamp, 1.0, 1),
        (near, lamp, 0.5, 0),
        (near, near + Vec2::Y, 5.0, 0),
        (lamp + Vec2::Y * (REACH + 0.1), lamp, 5.0, 0),
    ] {
        let mut round = standing_at(position);
        round.advance(aiming(aim), seconds);
        round.advance(aiming(position + Vec2::Y), 2.0);
        assert_eq!(
            (round.lit(), round.warmth[0], round.score),
            (lit, lit as f32, 100 * lit as u32)
        );
    }
}

#[test]
fn lamps_in_quick_succession_are_worth_more() {
    for (rest, score) in [(0.0, 300), (10.0, 200)] {
        let mut round = Round::default();
        for lamp in [LAMPS[0], LAMPS[1]] {
            round.position = lamp + Vec2::Y * 2.0;
            round.advance(aiming(lamp), 1.0 + rest);
        }
        assert_eq!(round.score, score);
    }
}

#[test]
fn speed_depends_on_neither_frame_rate_nor_direction() {
    for (frames, walk) in [(1, Vec2::X), (7, Vec2::NEG_X), (500, vec2(1.0, 1.0))] {
        let mut round = Round::default();
        for _ in 0..frames {
            round.advance(walking(walk), 1.0 / frames as f32);
        }
        assert!((round.position.distance(map::START) - WALK_SPEED).abs() < 0.001);
    }
}

#[test]
fn nobody_walks_through_houses_water_or_the_fountain() {
    let mut random = fastrand::Rng::with_seed(1);
    for start in LAMPS {
        let mut round = standing_at(start);
        while round.outcome.is_none() {
            round.advance(
                walking(Vec2::from_angle(7.0 * random.f32())),
                3.0 * random.f32(),
            );
            let is_in = |plot: &Plot| plot.nearest(round.position, 0.0) == round.position;
            assert!(
                is_in(&TOWN) && !BLOCKS.iter().any(is_in),
                "{}",
                round.position
            );
            assert!(
                !is_in(&CANAL) || BRIDGES.iter().any(is_in),
                "{}",
                round.position
            );
            assert!(round.position.distance(FOUNTAIN.0) > FOUNTAIN.1);
        }
    }

    let mut round = Round::default();
    round.advance(walking(Vec2::NEG_Y), 10.0);
    assert!(
        round.position.y > CANAL.max.y,
        "one long frame doesn't jump the canal"
    );
}

#[test]
fn the_title_and_a_pause_stop_the_clock_and_a_restart_resets_it() {
    let mut stage = Stage::default();
    let mut game = Lamplighter::new(&mut stage);
    let mut walk = |game: &mut Lamplighter| {
        game.update(
            &mut stage,
            &Controls {
                walk: Vec2::X,
                ..Default::default()
            },
            1.0,
        );
        (game.mode(), game.round().elapsed.round())
    };
    assert_eq!(walk(&mut game), (Mode::Title, 0.0));
    game.restart();
    assert_eq!(walk(&mut game), (Mode::Playing, 1.0));
    game.set_paused(true);
    assert_eq!(walk(&mut game), (Mode::Paused, 1.0));
    game.set_paused(false);
    assert_eq!(walk(&mut game), (Mode::Playing, 2.0));
    game.restart();
    assert_eq!(game.round(), &Round::default());
}
