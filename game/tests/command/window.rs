//! Plays in a real window, on an X server of its own. It needs Xvfb, openbox, xdotool and
//! ImageMagick.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use image::{RgbImage, imageops::crop_imm};
use lampwick::glam::{Vec2, vec2};

use crate::support::{Folder, Running, brightness, eventually};

struct Desktop {
    display: String,
    _manager: Running,
    _server: Running,
}

impl Desktop {
    fn start() -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 1200x800x24".split(' '))
            .stdout(Stdio::piped());
        let mut server = Running(server.spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .expect("Xvfb starts")
            .unwrap();
        let display = format!(":{number}");
        // Without a window manager nothing has the keyboard, and nothing can be minimised.
        let manager = Command::new("openbox")
            .env("DISPLAY", &display)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let desktop = Self {
            display,
            _manager: Running(manager.expect("openbox is installed")),
            _server: server,
        };
        eventually("openbox runs", || desktop.tool("xdotool", "get_desktop"));
        desktop
    }

    /// What a program prints, if it succeeds.
    fn tool(&self, program: &str, words: &str) -> Option<Vec<u8>> {
        let output = Command::new(program)
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        let output = output.unwrap_or_else(|error| panic!("can't run {program}: {error}"));
        output.status.success().then_some(output.stdout)
    }

    fn act(&self, words: &str) {
        assert!(
            self.tool("xdotool", words).is_some(),
            "xdotool {words} failed"
        );
    }

    /// A window can be active, and even visible, before keys go to it.
    fn focus(&self, window: &str) {
        eventually("the window has the keyboard", || {
            self.act(&format!("windowactivate --sync {window}"));
            let focused = self.tool("xdotool", "getwindowfocus")?;
            (focused.trim_ascii() == window.as_bytes()).then_some(())
        });
    }

    fn visible_window(&self) -> Option<String> {
        Some(
            String::from_utf8(self.tool("xdotool", "search --onlyvisible --name ^Lampwick")?)
                .ok()?
                .trim()
                .to_owned(),
        )
    }

    /// Waits until the part of the window that has no panels passes a check.
    fn sees<T>(&self, what: &str, check: impl Fn(&RgbImage) -> Option<T>) -> T {
        eventually(what, || {
            let png = self.tool(
                "import",
                &format!("-silent -window {} png:-", self.visible_window()?),
            )?;
            let shot = image::load_from_memory(&png).ok()?.to_rgb8();
            check(&crop_imm(&shot, SIDEBAR, TOP_BAR, shot.width(), shot.height()).to_image())
        })
    }
}

const SIDEBAR: u32 = 310;
const TOP_BAR: u32 = 50;

/// The middle of all that is brightly lit, in the window's pixels.
fn pool_of_light(picture: &RgbImage) -> Option<Vec2> {
    let lit = picture
        .enumerate_pixels()
        .filter(|(_, _, color)| color[1] > 80);
    let lit: Vec<_> = lit
        .map(|(x, y, _)| vec2((x + SIDEBAR) as f32, (y + TOP_BAR) as f32))
        .collect();
    (lit.len() > 50).then(|| lit.iter().sum::<Vec2>() / lit.len() as f32)
}

#[test]
fn four_lights_follows_keys_and_mouse_through_resizing_and_minimising() {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    let mut command = folder.command("play four-lights --size 800x450 --profile-out a.puffin");
    command
        .env("DISPLAY", &desktop.display)
        .env("WINIT_X11_SCALE_FACTOR", "1");
    let mut game = Running(command.spawn().unwrap());
    desktop.sees("the floor is lit", |picture| {
        (brightness(picture) > 40.0).then_some(())
    });
    let window = desktop.visible_window().unwrap();
    desktop.focus(&window);

    desktop.act("key 1 2 3 4 5");
    desktop.sees("all lights are off", |picture| {
        (brightness(picture) < 10.0 && pool_of_light(picture).is_none()).then_some(())
    });
    desktop.act("key 5");
    let pool_is = |what, check: fn(Vec2) -> bool| {
        desktop.sees(what, |picture| {
            pool_of_light(picture).filter(|&at| check(at))
        })
    };
    desktop.act(&format!("mousemove --window {window} 340 345"));
    pool_is("the spot points left", |at| at.x < 420.0);
    desktop.act(&format!("mousemove --window {window} 540 345"));
    pool_is("the spot points right", |at| at.x > 460.0);

    // Over the sidebar the cursor aims at nothing, so the spot goes where the player does.
    desktop.act(&format!("mousemove --window {window} 100 440 keydown w"));
    pool_is("the player walks away", |at| at.y < 200.0);
    desktop.act("keyup w key 1 2 3 4");

    desktop.act(&format!("windowsize {window} 1000 600"));
    desktop.sees("the picture fills the larger window", |picture| {
        let fits = picture.dimensions() == (1000 - SIDEBAR, 600 - TOP_BAR);
        (fits && brightness(&crop_imm(picture, 500, 410, 100, 100).to_image()) > 40.0).then_some(())
    });

    desktop.act(&format!("windowminimize {window}"));
    eventually("it is minimised", || {
        desktop.visible_window().is_none().then_some(())
    });
    desktop.focus(&window);
    desktop.sees("it is back", pool_of_light);
    desktop.act("key 2 3 4 5");
    desktop.sees("only ambient light is left", |picture| {
        ((3.0..40.0).contains(&brightness(picture)) && pool_of_light(picture).is_none())
            .then_some(())
    });

    desktop.act("key F1 F2 F3");
    desktop.sees("the tools are shown", pool_of_light);
    desktop.act("key ctrl+q");
    assert!(eventually("it quits", || game.0.try_wait().unwrap()).success());
    let capture =
        puffin::FrameView::read(&mut std::fs::File::open(folder.path("a.puffin")).unwrap())
            .unwrap();
    assert!(
        capture
            .scope_collection()
            .fetch_by_name("present")
            .is_some()
    );
}

#[test]
fn the_game_goes_on_after_its_device_or_surface_is_lost_or_outdated() {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    let mut command = folder.command("play four-lights --size 600x340");
    command
        .env("DISPLAY", &desktop.display)
        .env("WINIT_X11_SCALE_FACTOR", "1");
    let mut game = Running(
        command
            .stderr(File::create(folder.path("log")).unwrap())
            .spawn()
            .unwrap(),
    );
    let is_lit = |what, wanted| {
        desktop.sees(what, |picture| {
            ((brightness(picture) > 40.0) == wanted).then_some(())
        })
    };
    let log = || std::fs::read_to_string(folder.path("log")).unwrap();
    is_lit("the floor is lit", true);
    let window = desktop.visible_window().unwrap();
    desktop.focus(&window);

    for (key, words) in [
        ("ctrl+l", "device was lost"),
        ("ctrl+u", "surface was lost"),
    ] {
        desktop.act("key 1 2 3 4");
        is_lit("the lights are off", false);
        desktop.act(&format!("key {key}"));
        eventually(words, || log().contains(words).then_some(()));
        // Only a game that still draws, and that kept the state of its switches, can show this.
        desktop.act("key 1 2 3 4");
        is_lit("the lights are on again", true);
    }
    // Each new size outdates the surface, at whatever point of a frame it comes.
    for width in (620..=800).step_by(20) {
        desktop.act(&format!("windowsize {window} {width} 450"));
    }
    desktop.sees("the picture fills the window", |picture| {
        let fits = picture.dimensions() == (800 - SIDEBAR, 450 - TOP_BAR);
        (fits && brightness(&crop_imm(picture, 350, 320, 60, 60).to_image()) > 40.0).then_some(())
    });
    desktop.act("key ctrl+q");
    assert!(eventually("it quits", || game.0.try_wait().unwrap()).success());
    assert_eq!(log().matches("was lost").count(), 2, "{}", log());
}

#[test]
fn the_window_follows_the_displays_scale_and_the_game_gives_up_on_a_device_that_keeps_being_lost() {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    let mut command = folder.command("play spheres --plain --size 300x170");
    command
        .env("DISPLAY", &desktop.display)
        .env("WINIT_X11_SCALE_FACTOR", "2");
    let mut game = Running(
        command
            .stderr(File::create(folder.path("log")).unwrap())
            .spawn()
            .unwrap(),
    );
    let size = desktop.sees("it draws", |picture| {
        (brightness(picture) > 0.0).then(|| picture.dimensions())
    });
    assert_eq!(size, (600 - SIDEBAR, 340 - TOP_BAR));

    desktop.act(&format!(
        "windowactivate --sync {}",
        desktop.visible_window().unwrap()
    ));
    let status = eventually("it gives up", || {
        desktop.act("key ctrl+l");
        game.0.try_wait().unwrap()
    });
    let log = std::fs::read_to_string(folder.path("log")).unwrap();
    assert_eq!(
        (status.code(), log.matches("being opened again").count()),
        (Some(1), 3),
        "{log}"
    );
    assert!(
        log.lines()
            .last()
            .unwrap()
            .starts_with("error: gave up after 3 new devices"),
        "{log}"
    );
}
