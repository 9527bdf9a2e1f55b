"""Drives ./shapes and ./model as servers, and their libraries, through Futhark's own clients."""

import importlib
import sys

import futhark_server
import numpy as np
from futhark_ffi import Futhark
from futhark_ffi.build import build

grid = np.arange(6.0).reshape(2, 3)

with futhark_server.Server("./shapes") as server:
    server.put_value("k", np.float64(10))
    server.put_value("grid", grid)
    server.cmd_call("scaled", "result", "k", "grid")
    assert (server.get_value("result") == 10 * grid).all()
    assert server.cmd_inputs("add") == ["state", "[]f64"]

with futhark_server.Server("./model") as server:
    arguments = {"centre": np.float64(5), "seed": np.uint64(1), "count": np.int64(10000)}
    for name, value in arguments.items():
        server.put_value(name, value)
    server.cmd_call("spread", "drawn", *arguments)
    server.cmd_project("values", "drawn", "0")
    served = server.get_value("values")
    assert abs(served.mean() - 5) < 0.1 and abs(served.std() - 2) < 0.1


def load(name):
    build(name, name).compile()
    return Futhark(importlib.import_module(f"_{name}"))


sys.path.insert(0, ".")
shapes, model = load("shapes"), load("model")
assert (shapes.from_futhark(shapes.scaled(10, grid)) == 10 * grid).all()
state = shapes.add(shapes.start(3), grid[1])
stored = shapes.store_state(state)
assert shapes.store_state(shapes.restore_state(stored))[:] == stored[:]
try:
    shapes.at(np.arange(3), 3)
    raise AssertionError("the index was not checked")
except ValueError as error:
    assert "out of bounds" in str(error)

assert model.total(grid[1]) == 12
drawn, values = model.spread(5, 1, 10000), model.ffi.new("struct futhark_f64_1d **")
model.lib.futhark_project_opaque_tup2_arr1d_f64_arr1d_f64_0(model.ctx, values, drawn)
assert np.allclose(model.from_futhark(values[0]), served)
print("done")
