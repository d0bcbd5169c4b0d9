"""The benchmark scenes that are shaped like games: much geometry, and a camera, sun or crowd that really moves."""

import colorsys
import copy
import io
import math
import random
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

import glb
import workloads

TREE_SCALE = 0.004  # which makes it about 10 m tall
EVERYWHERE = 1000  # a range, in metres, that stands for none, which Bevy's importer would take as 20


def paint(rng: random.Random) -> glb.Vec:
    return colorsys.hsv_to_rgb(rng.random(), 0.3, 0.7)


def turned(rng: random.Random) -> list[float]:
    return glb.facing((rng.uniform(-1, 1), 0, rng.uniform(-1, 1)))


def rock(rng: random.Random, segments: int) -> glb.Geometry:
    """A ball with swellings of its own, and their true normals."""
    _, directions, indices = glb.sphere(segments)
    d, waves = np.array(directions), np.array([[rng.gauss(0, 2) for _ in range(4)] for _ in range(5)])
    phase = d @ waves[:, :3].T + waves[:, 3]
    radius, slope = 0.5 + 0.025 * np.sin(phase).sum(1, keepdims=True), 0.025 * np.cos(phase) @ waves[:, :3]
    normals = d * radius - (slope - d * (slope * d).sum(1, keepdims=True))
    return (d * radius).tolist(), (normals / np.linalg.norm(normals, axis=1, keepdims=True)).tolist(), indices


def ground(side: float) -> glb.Scene:
    scene = glb.Scene()
    scene.node((0, 0, 0), mesh=scene.mesh(glb.plane(), (0.5, 0.5, 0.5), 0, 0.8), scale=[side, 1, side])
    return scene


def with_sinking_sun(scene: glb.Scene) -> glb.Scene:
    """It sinks by a degree a second."""
    path: dict[float, glb.Vec | list[float]] = {0: glb.facing((0.5, -0.7, -0.5)), 10: glb.facing((0.5, -0.49, -0.5))}
    scene.animate(len(workloads.with_sun(scene).doc["nodes"]) - 1, "rotation", path)
    return scene


def city(rng: random.Random) -> glb.Scene:
    """100,000 props of 400 kinds among 900 buildings that hide nearly all of them, from a car that turns."""
    scene = ground(1300)
    walls = [scene.mesh(glb.box(), paint(rng), 0, 0.8) for _ in range(20)]
    props = [scene.mesh(rock(rng, 8), paint(rng), 0, rng.uniform(0.4, 0.9)) for _ in range(400)]
    for i in range(-15, 15):
        for j in range(-15, 15):
            height = rng.uniform(8, 20)
            scene.node((40 * i + 20, height / 2, 40 * j + 20), mesh=rng.choice(walls), scale=[26, height, 26])

    def in_a_street(height: float) -> glb.Vec:
        along, across = (
            rng.uniform(-600, 600),
            40 * rng.randrange(-15, 15) + rng.choice((-1, 1)) * rng.uniform(2.5, 6.5),
        )
        return (along, height, across) if rng.random() < 0.5 else (across, height, along)

    for i in range(100_000):
        size = rng.uniform(0.4, 1.2)
        scene.node(in_a_street(size / 2), i < 1000, mesh=rng.choice(props), scale=[size] * 3)
    lamp = scene.light("point", (1, 0.8, 0.6), 12, range=10)
    for _ in range(4000):
        scene.node(in_a_street(4), extensions=lamp)
    scene.fly({0: ((0, 2.5, 420), (-20, 1, 300)), 1: ((0, 2.5, 405), (60, 1, 300))})
    return workloads.with_sun(scene)


def parts(rng: random.Random) -> glb.Scene:
    """20,000 meshes in view, each with its own shape and material, as from a building model."""
    scene = ground(360)
    for _ in range(20_000):
        size = rng.uniform(0.4, 1)
        shape = scene.mesh(rock(rng, 6), paint(rng), 0, rng.uniform(0.4, 0.9))
        scene.node(workloads.spot_on_ground(rng, size / 2), mesh=shape, scale=[size] * 3)
    scene.fly({0: ((60, 60, 70), (0, 0, 0)), 1: ((50, 60, 77), (0, 0, 0))})
    return workloads.with_sun(workloads.with_lamps(scene, rng, 256, 4))


def boulders(rng: random.Random) -> glb.Scene:
    """Thirteen million triangles: 800 scanned-size rocks, from 3 m to 150 m away."""
    scene = ground(600)
    shapes = [scene.mesh(rock(rng, 128), paint(rng), 0, 0.6) for _ in range(4)]
    for _ in range(800):
        distance, size = 3 + 147 * math.sqrt(rng.random()), rng.uniform(1.5, 3)
        at = (distance * rng.uniform(-0.8, 0.8), 0.4 * size, -distance)
        scene.node(at, mesh=rng.choice(shapes), scale=[size] * 3, rotation=turned(rng))
    scene.fly({0: ((0, 7, 4), (0, 0, -30)), 1: ((0, 7, -2), (12, 0, -30))})
    return workloads.with_sun(scene)


def forest(rng: random.Random) -> glb.Scene:
    """5,000 trees of 40 cut-out cards, under a moving sun, from a path through them."""
    leaves, png = Image.new("RGBA", (256, 256), (70, 130, 50, 0)), io.BytesIO()
    for _ in range(70):
        x, y = rng.uniform(0, 220), rng.uniform(0, 236)
        ImageDraw.Draw(leaves).ellipse(
            (x, y, x + 36, y + 20), (rng.randrange(50, 110), rng.randrange(120, 190), 50, 255)
        )
    leaves.save(png, "png")
    positions: list[glb.Vec] = []
    normals: list[glb.Vec] = []
    indices: list[int] = []
    for _ in range(40):
        frame = np.linalg.qr([[rng.gauss(0, 1) for _ in range(3)] for _ in range(3)])[0]
        centre = np.array([rng.gauss(0, 0.8), rng.uniform(3.5, 7), rng.gauss(0, 0.8)])
        indices += [len(positions) + i for i in (0, 1, 2, 0, 2, 3)]
        positions += [(centre + u * frame[0] + v * frame[1]).tolist() for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        normals += [np.cross(frame[0], frame[1]).tolist()] * 4
    scene = ground(600)
    crown = scene.mesh((positions, normals, indices), (1, 1, 1), 0, 0.7)
    scene.cut_out(crown, [(0, 0), (1, 0), (1, 1), (0, 1)] * 40, png.getvalue())
    trunk = scene.mesh(glb.box(), (0.3, 0.2, 0.1), 0, 0.9)
    for _ in range(5000):
        x, z = rng.choice((-1, 1)) * rng.uniform(3, 250), rng.uniform(-250, 250)
        scene.node((x, 0, z), mesh=crown, rotation=turned(rng))
        scene.node((x, 2.5, z), mesh=trunk, scale=[0.4, 5, 0.4])
    scene.fly({0: ((0, 1.7, 100), (-4, 3, 70)), 1: ((0, 1.7, 94), (10, 3, 70))})
    return with_sinking_sun(scene)


def crowd(rng: random.Random) -> glb.Scene:
    """1,000 skinned foxes of 24 joints, each playing one of three clips."""
    fox, data = glb.read(workloads.asset("Fox/Fox.glb"))
    scene = glb.Scene()
    scene.bytes += data
    scene.doc |= {
        key: fox[key] for key in ["accessors", "bufferViews", "images", "materials", "meshes", "samplers", "textures"]
    }
    scene.doc |= {"skins": [], "animations": [{"channels": [], "samplers": []}]}
    (all_clips,) = scene.doc["animations"]
    for number in range(1000):
        first, clip = len(scene.doc["nodes"]), rng.choice(fox["animations"])
        for node in copy.deepcopy(fox["nodes"]):
            node |= {"children": [first + child for child in node["children"]]} if "children" in node else {}
            scene.doc["nodes"].append(node | {"skin": number} if "skin" in node else node)
        scene.doc["skins"].append(
            fox["skins"][0] | {"joints": [first + j for j in fox["skins"][0]["joints"]], "skeleton": first + 2}
        )
        for channel in clip["channels"]:
            target = channel["target"] | {"node": first + channel["target"]["node"]}
            all_clips["channels"].append({"sampler": len(all_clips["samplers"]), "target": target})
            all_clips["samplers"].append(clip["samplers"][channel["sampler"]])
        at = (number % 40 * 1.5 - 30, 0, number // 40 * -2)
        scene.node(at, name=f"fox {number}", children=[first, first + 1], scale=[0.012] * 3, rotation=turned(rng))
    scene.node((0, 0, 0), mesh=scene.mesh(glb.plane(), (0.5, 0.5, 0.5), 0, 0.8), scale=[200, 1, 200])
    scene.camera((0, 14, 16), (0, 0, -12), moving=True)
    return workloads.with_sun(scene)


def hills(rng: random.Random) -> glb.Scene:
    """Two million triangles of ground in 64 tiles, with 30,000 rocks, from a glider under a moving sun."""
    waves = np.array([[rng.gauss(0, 0.02), rng.gauss(0, 0.02), rng.uniform(0, 6)] for _ in range(6)])

    def phases(x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return np.stack([x, z, np.ones_like(x)], -1) @ waves.T

    scene, cells = glb.Scene(), 128
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    indices = (first + [0, cells + 1, 1, 1, cells + 1, cells + 2]).ravel().tolist()
    for tile in range(64):
        z, x = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1) * 100 / cells
        x, z = x + 100 * (tile % 8 - 4), z + 100 * (tile // 8 - 4)
        slope = 4 * np.cos(phases(x, z)) @ waves[:, :2]
        normals = np.stack([-slope[:, 0], np.ones_like(x), -slope[:, 1]], -1)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        positions = np.stack([x, 4 * np.sin(phases(x, z)).sum(1), z], -1)
        scene.node(
            (0, 0, 0), mesh=scene.mesh((positions.tolist(), normals.tolist(), indices), (0.35, 0.5, 0.25), 0, 0.9)
        )

    def on_ground(x: float, z: float, height: float) -> glb.Vec:
        return (x, 4 * float(np.sin(phases(np.array(x), np.array(z))).sum()) + height, z)

    shapes = [scene.mesh(rock(rng, 24), paint(rng), 0, 0.7) for _ in range(12)]
    for _ in range(30_000):
        at = on_ground(rng.uniform(-400, 400), rng.uniform(-400, 400), 0.2)
        scene.node(at, mesh=rng.choice(shapes), scale=[rng.uniform(0.5, 2.5)] * 3, rotation=turned(rng))
    scene.fly({0: (on_ground(0, 300, 12), (0, 0, 150)), 1: (on_ground(3, 285, 12), (40, 0, 150))})
    return with_sinking_sun(scene)


def offices(rng: random.Random) -> glb.Scene:
    """400 rooms, each with a shadowed lamp and 50 things of 2,000 kinds, on a walk through a door."""
    scene, side = ground(170), 8
    wall = scene.mesh(glb.box(), (0.7, 0.7, 0.65), 0, 0.9)
    scene.node((0, 3.1, 0), mesh=wall, scale=[170, 0.2, 170])
    things = [scene.mesh(rock(rng, 16), paint(rng), 0, rng.uniform(0.4, 0.9)) for _ in range(2000)]
    lamp = scene.light("point", (1, 0.9, 0.8), 25, range=9)
    for room in range(400):
        x, z = side * (room % 20 - 10), side * (room // 20 - 10)
        scene.node((x, 1.5, z + side / 2), mesh=wall, scale=[0.2, 3, side])
        door = 4.0 if room == 210 else rng.uniform(1.5, 6.5)
        for start, end in ((0, door - 0.6), (door + 0.6, side)):
            scene.node((x + (start + end) / 2, 1.5, z), mesh=wall, scale=[end - start, 3, 0.2])
        scene.node((x + side / 2, 2.6, z + side / 2), extensions=lamp)
        for _ in range(50):
            size = rng.uniform(0.2, 0.7)
            at = (x + rng.uniform(0.6, 7.4), size / 2, z + rng.uniform(0.6, 7.4))
            scene.node(at, mesh=rng.choice(things), scale=[size] * 3)
    scene.fly({0: ((4, 1.6, 1.5), (2, 1, -8)), 1: ((4, 1.6, -3.5), (9, 1, -8))})
    return scene


def village(rng: random.Random) -> glb.Scene:
    """Real models: 400 furnished yards of KayKit's walls, among 1,500 trees, under a moving sun."""
    scene = ground(400)
    wall, *furniture = (
        scene.add_model(workloads.asset(f"KayKit/{name}.glb"))
        for name in ("wall_doorway", "chest_gold", "table_long_decorated_A.gltf", "torch_lit.gltf")
    )
    tree = scene.add_model(workloads.asset("Tree/scene.gltf"))
    for yard in range(400):
        x, z = 16 * (yard % 20 - 10) + 8, 16 * (yard // 20 - 10) + 8
        for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            for along in (-2, 2):
                at: glb.Vec = (x + 4 * dx + along * dz, 0, z + 4 * dz + along * dx)
                scene.place(wall, at, rotation=glb.facing((dx, 0, dz)))
        for _ in range(6):
            scene.place(
                rng.choice(furniture), (x + rng.uniform(-2, 2), 0, z + rng.uniform(-2, 2)), rotation=turned(rng)
            )
    for _ in range(1500):
        at = (16 * rng.randrange(-10, 10) + rng.choice((-2.5, 2.5)), 0, rng.uniform(-160, 160))
        scene.place(tree, at, rotation=turned(rng), scale=[TREE_SCALE] * 3)
    scene.fly({0: ((0, 1.8, 130), (-6, 2, 100)), 1: ((0, 1.8, 125), (10, 2, 100))})
    return with_sinking_sun(scene)


def rangeless(rng: random.Random, count: int = 4000) -> glb.Scene:
    """Moving lamps that reach everywhere, which is how Blender exports a lamp."""
    scene = workloads.town(rng)
    lamps = [
        scene.light("point", colorsys.hsv_to_rgb(rng.random(), 0.7, 1), 8000 / count, range=EVERYWHERE)
        for _ in range(64)
    ]
    for _ in range(count):
        scene.node(workloads.spot_on_ground(rng, rng.uniform(0.5, 2)), True, extensions=rng.choice(lamps))
    return scene


# name: (the value of --shadows, the scene)
LEVELS: dict[str, tuple[str, Callable[[random.Random], glb.Scene]]] = {
    "city": ("sun", city),
    "parts": ("sun", parts),
    "boulders": ("sun", boulders),
    "forest": ("sun", forest),
    "crowd": ("sun", crowd),
    "sunset": ("sun", lambda r: with_sinking_sun(workloads.with_lamps(workloads.town(r, 20_000, 200, 0.4), r, 256, 4))),
    "torches": ("all", lambda r: workloads.with_lamps(workloads.town(r, 5000, 100, 0.6), r, 100, 3)),
    "hills": ("sun", hills),
    "offices": ("all", offices),
    "village": ("sun", village),
    "rangeless": ("none", rangeless),
    "rangeless-40k": ("none", lambda r: rangeless(r, 40_000)),
}
