"""Serves the built example on localhost, and checks its console and its pixels in headless Chromium."""

import argparse
import base64
import functools
import http.server
import io
import json
import sys
import threading
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import expected

FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Of 255: half floats, and two roundings to eight bits.
TOLERANCE = 2
# The share of pixels in which two backends may differ, along edges.
MOST_UNLIKE = 0.002
SIGN_COLOR = (30, 200, 120)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def sign():
    """A glTF file with one upright, unlit triangle, whose colour comes from a PNG."""

    def uri(data):
        return "data:application/octet-stream;base64," + base64.b64encode(data).decode()

    png = io.BytesIO()
    Image.new("RGB", (8, 8), SIGN_COLOR).save(png, "PNG")
    corners = np.array([[-0.6, 0, 0], [0.6, 0, 0], [0, 1.2, 0]], "<f4")
    floats = {"bufferView": 0, "componentType": 5126, "count": 3}
    bounds = {"min": corners.min(0).tolist(), "max": corners.max(0).tolist()}
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": uri(png.getvalue())}],
        "accessors": [floats | bounds | {"type": "VEC3"}, floats | {"type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
        "buffers": [{"uri": uri(corners.tobytes()), "byteLength": 36}],
    }
    return {"name": "sign.gltf", "mimeType": "model/gltf+json", "buffer": json.dumps(document).encode()}


class Visit:
    """The page on one backend, and the faults that were found in it."""

    def __init__(self, page, folder, backend):
        self.page, self.folder, self.backend, self.faults, self.frames = page, folder, backend, [], 0
        page.set_default_timeout(300_000)
        page.on("console", self.hear)
        page.on("pageerror", lambda error: self.faults.append(f"uncaught: {error}"))

    def hear(self, message):
        # WebGL's and WebGPU's errors come as warnings. Screenshots cause a remark about speed.
        if message.type in ("error", "warning") and "GPU stall due to ReadPixels" not in message.text:
            self.faults.append(f"console: {message.text}")

    def next_frame(self, name):
        self.frames += 1
        self.page.wait_for_function(f"!['', 'Frame {self.frames - 1}'].includes(message.value)")
        if (message := self.page.inner_text("#message")) != f"Frame {self.frames}":
            sys.exit("\n".join([*self.faults, f"{self.backend}, {name}: {message}"]))
        png = self.page.locator("canvas").screenshot(path=self.folder / f"{self.backend}-{name}.png")
        return Image.open(io.BytesIO(png)).convert("RGB")

    def compare(self, name, found, wanted):
        line = f"{self.backend}, {name}: {list(found)}, expected {np.round(wanted).astype(int).tolist()}"
        print(line)
        if np.max(np.abs(np.subtract(found, wanted))) > TOLERANCE:
            self.faults.append(line)

    def check_floor(self, picture, lamp_z):
        for name, point in expected.places(lamp_z):
            pixel = expected.pixel_of(point)
            self.compare(name, picture.getpixel(pixel), expected.floor_color(pixel, lamp_z))

    def show(self, variation):
        self.page.select_option("#variation", variation)
        return self.next_frame(variation)

    def run(self, port):
        """Returns the picture of each variation."""
        self.page.goto(f"http://127.0.0.1:{port}/?backend={self.backend}")
        self.next_frame("first")
        pictures = {name: self.show(name) for name in self.page.locator("option").all_inner_texts()}

        self.check_floor(self.show("plain"), 0)
        self.page.fill("#lamp", "-1.5")
        self.check_floor(self.next_frame("moved"), -1.5)

        # puffin reads its clock only while it is on.
        self.page.evaluate("import('./lampwick_web.js').then(demo => demo.set_profiling(true))")
        self.page.set_input_files("#model", sign())
        self.compare("a glTF file", self.next_frame("model").getpixel(expected.pixel_of([0, 0.4, 0])), SIGN_COLOR)
        self.page.close()
        return pictures


def share_unlike(one, other):
    return np.mean(np.abs(np.subtract(one, other, dtype=int)).max(axis=2) > 2 * TOLERANCE)


def compare_backends(gl, webgpu):
    """These pictures have no short formula, but the forward path on WebGL2 must match the deferred one on WebGPU."""
    for name in gl:
        share = share_unlike(gl[name], webgpu[name])
        line = f"{name}: the backends differ in {share:.2%} of the pixels"
        print(line)
        if share > MOST_UNLIKE:
            yield line
        if name != "default" and share_unlike(gl[name], gl["default"]) == 0:
            yield f"{name} changes nothing"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the built example; screenshots are saved there too")
    parser.add_argument("chromium")
    options = parser.parse_args()
    handler = functools.partial(QuietHandler, directory=options.folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=options.chromium, args=FLAGS)
        visits = [Visit(browser.new_page(), options.folder, backend) for backend in ["gl", "webgpu"]]
        faults = list(compare_backends(*(visit.run(server.server_port) for visit in visits)))
    faults += [fault for visit in visits for fault in visit.faults]
    if faults:
        sys.exit("\n".join(["FAILED", *faults]))
    print(f"The browser's pictures are right. They are in {options.folder}")


if __name__ == "__main__":
    main()
