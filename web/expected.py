"""The colour of the example's floor, worked out from the figures in `src/scene.rs` and none of Lampwick's code."""

import numpy as np

SIZE = np.array([640, 360])
EYE, AIM, FIELD_OF_VIEW = np.array([0, 5, 8]), np.array([0, 0, 0.5]), np.radians(50)
BALLS, RADIUS = np.array([[-2, 0.7, 0], [2, 0.7, 0]]), 0.7
ALBEDO, AMBIENT, EXPOSURE = 0.6, 0.03, 1 / 1.2
TO_SUN, SUN_LUX = np.array([0, 1, -1.5]), 1.0
LAMP_HEIGHT, LAMP_CANDELA, LAMP_RANGE = 2.5, 20 * np.array([1, 0.7, 0.4]), 20
SMALL_LAMPS = [(np.array([0.7 * (index - 5.5), 0.3, 3]), 0.3 * np.eye(3)[index % 3]) for index in range(12)]
SMALL_RANGE = 1.5


def unit(vector):
    return vector / np.linalg.norm(vector)


FORWARD = unit(AIM - EYE)
# From the camera to a point one metre ahead, for each pixel to the right and down.
STEPS = np.array([[1, 0, 0], np.cross(FORWARD, [1, 0, 0])]) * 2 * np.tan(FIELD_OF_VIEW / 2) / SIZE[1]


def pixel_of(point):
    ray = (point - EYE) / np.dot(point - EYE, FORWARD)
    return tuple((STEPS @ ray / np.sum(STEPS**2, axis=1) + SIZE / 2).astype(int))


def onto_floor(start, direction):
    return start - direction * start[1] / direction[1]


def lamp_at(z):
    return np.array([0, LAMP_HEIGHT, z])


def is_open(point, direction):
    return all(np.linalg.norm(np.cross(ball - point, unit(direction))) > RADIUS for ball in BALLS)


def lux(point, lamp, candela, reach):
    distance = np.linalg.norm(lamp - point)
    return candela * unit(lamp - point)[1] * max(1 - (distance / reach) ** 4, 0) ** 2 / distance**2


def floor_color(pixel, lamp_z):
    """In sRGB, from 0 to 255."""
    point, lamp = onto_floor(EYE, FORWARD + (np.add(pixel, 0.5) - SIZE / 2) @ STEPS), lamp_at(lamp_z)
    light = sum(lux(point, place, candela, SMALL_RANGE) for place, candela in SMALL_LAMPS)
    light += SUN_LUX * unit(TO_SUN)[1] * is_open(point, TO_SUN)
    light += lux(point, lamp, LAMP_CANDELA, LAMP_RANGE) * is_open(point, lamp - point)
    linear = np.minimum(EXPOSURE * ALBEDO * (light / np.pi + AMBIENT), 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def places(lamp_z):
    """The points of the floor that are checked, by name."""
    yield "lit by the sun and the lamp", np.array([0, 0, 1.0])
    yield "right below the lamp", np.array([0, 0, lamp_z])
    for side, ball in zip(["left", "right"], BALLS, strict=True):
        yield f"the sun's {side} shadow", onto_floor(ball + [0, 0.3, 0], TO_SUN)
        yield f"the lamp's {side} shadow", onto_floor(ball + [0, 0.35, 0], ball - lamp_at(lamp_z))
    for index, (place, _) in enumerate(SMALL_LAMPS):
        yield f"under small lamp {index + 1}", place * [1, 0, 1]
