"""Faults of loops that show only in compiled code."""

import pytest

import shapetools

each_level = pytest.mark.parametrize("level", [0, 2])

THROUGH_STACK = """
  %size = arith.constant 1024 : index
  %slots = memref.alloca() : memref<1024xindex>
  %at = arith.remui %i, %size : index
  memref.store %i, %slots[%at] : memref<1024xindex>
  %x = memref.load %slots[%at] : memref<1024xindex>
"""
CONSTANTS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"
ITERATIONS = 100_000  # Together they allocate 800 MB.


@each_level
def test_each_iteration_releases_its_stack(level):
    text = f"""func.func @main(%n: index) -> index {{
      {CONSTANTS}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {{
        {THROUGH_STACK}
        %next = arith.addi %sum, %x : index
        scf.yield %next : index
      }}
      return %r : index
    }}"""
    assert shapetools.compile(text, opt_level=level)(ITERATIONS) == sum(range(ITERATIONS))


@each_level
def test_each_call_in_a_loop_releases_its_stack(level):
    text = f"""func.func private @inner(%i: index) -> index {{
      {THROUGH_STACK}
      return %x : index
    }}
    func.func private @outer(%i: index) -> index {{
      %x = func.call @inner(%i) : (index) -> index
      return %x : index
    }}
    func.func @main(%n: index) -> index {{
      {CONSTANTS}
      %r:2 = scf.while (%i = %c0, %sum = %c0) : (index, index) -> (index, index) {{
        %more = arith.cmpi slt, %i, %n : index
        scf.condition(%more) %i, %sum : index, index
      }} do {{
      ^bb0(%i: index, %sum: index):
        %x = func.call @outer(%i) : (index) -> index
        %total = arith.addi %sum, %x : index
        %next = arith.addi %i, %c1 : index
        scf.yield %next, %total : index, index
      }}
      return %r#1 : index
    }}"""
    assert shapetools.compile(text, opt_level=level)(ITERATIONS) == sum(range(ITERATIONS))


@each_level
def test_a_parallel_loop_ends_at_the_greatest_index(level):
    text = f"""func.func @main(%zero: index) -> index {{
      %m = memref.alloca() : memref<index>
      memref.store %zero, %m[] : memref<index>
      %first = arith.constant {2**63 - 8} : index
      scf.forall (%i) = (%first) to ({2**63 - 1}) step (4) {{
        %distance = arith.subi %i, %first : index
        %is_later = arith.cmpi ne, %distance, %zero : index
        scf.if %is_later {{
          memref.store %distance, %m[] : memref<index>
        }}
      }}
      %r = memref.load %m[] : memref<index>
      return %r : index
    }}"""
    assert shapetools.compile(text, opt_level=level)(0) == 4
