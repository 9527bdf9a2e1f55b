-- The prelude: MCore's intrinsics, written over a few operations of the IR.
--
-- Programs do not see its constructors, or its names that start with `_`. A function whose first
-- parameter is `here` gets the position of its use there. One whose name starts with `_slow` is
-- never inlined.
include "./primitives.mc"
include "./sequences.mc"
include "./failures.mc"
include "./checked.mc"
include "./system.mc"
include "./tensors.mc"
include "./entries.mc"
include "./utest.mc"
include "./core.mc"
