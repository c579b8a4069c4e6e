"""What the helpers give, topic by topic."""

import pytest
from mlir import ir
from mlir.dialects import arith, memref, tensor, vector

from shapetools import (
    ConversionTarget,
    UsageError,
    apply_partial_conversion,
    apply_patterns,
    conversion_pattern,
    pattern,
)
from shapetools import helpers as h

pytestmark = pytest.mark.usefixtures("module")
DYNAMIC = ir.ShapedType.get_dynamic_size()


def type_(text):
    return ir.Type.parse(text)


def attr(text):
    return ir.Attribute.parse(text)


def map_(text):
    return attr(f"affine_map<{text}>").value


def test_uses_and_neighbours(find):
    collapse, expand = (find("tensors", f"tensor.{x}_shape") for x in ("collapse", "expand"))
    assert h.has_one_use(collapse.result) and h.use_empty(expand.result)
    assert h.get_users(collapse.result) == [expand]
    assert h.get_next_node(collapse) == expand and h.get_prev_node(expand) == collapse
    assert [h.get(one) for one in h.get_op_operands(expand)] == [collapse.result]
    assert h.get_operand_types(expand) == [type_("tensor<24xf32>")]
    assert h.is_op_trivially_dead(expand) and not h.is_op_trivially_dead(collapse)


def test_types():
    assert h.get_element_type_or_self(type_("vector<2xi8>")) == type_("i8")
    assert h.get_num_elements(type_("tensor<4x6xf32>")) == 24
    assert h.get_dynamic_dim_index(type_("tensor<?x4x?xf32>"), 2) == 1
    assert h.clone(type_("tensor<2xf32>"), [3, DYNAMIC]) == type_("tensor<3x?xf32>")
    assert h.clone(type_("vector<2xf32>"), type_("i1")) == type_("vector<2xi1>")
    assert not h.verify_compatible_shape(type_("tensor<2xf32>"), type_("tensor<3xf32>"))


def test_attributes():
    dense, splat = attr("dense<[1, -2]> : tensor<2xi4>"), attr("dense<0.5> : tensor<2xbf16>")
    numbers = h.get_values(h.APInt, dense)
    assert [one.get_s_ext_value() for one in numbers] == [1, -2]
    assert h.get_values(ir.Attribute, dense) == [attr("1 : i4"), attr("-2 : i4")]
    assert h.get_dense_elements_attr(dense.type, numbers) == dense
    assert h.get_splat_value(h.APFloat, splat).convert_to_double() == 0.5
    assert h.resize_splat(splat, type_("tensor<3xbf16>")) == attr("dense<0.5> : tensor<3xbf16>")
    assert h.reshape(dense, type_("tensor<1x2xi4>")) == attr("dense<[[1, -2]]> : tensor<1x2xi4>")
    assert h.get_zero_attr(type_("vector<2xi8>")) == attr("dense<0> : vector<2xi8>")
    assert h.get_one_attr(type_("none")) is None


def test_mixed_indices(find):
    dim = find("tensors", "tensor.dim")
    one, unknown = dim.index, dim.result
    assert h.get_as_op_fold_result([one, unknown]) == [1, unknown]
    assert h.get_constant_int_values([one, 2]) == [1, 2]
    assert h.get_constant_int_values([unknown]) is None
    assert h.decompose_mixed_values([2, unknown]) == ([2, DYNAMIC], [unknown])
    assert h.get_mixed_values([2, DYNAMIC], [unknown]) == [2, unknown]
    assert h.fold_dynamic_index_list([one, unknown]) == [1, unknown]
    with ir.InsertionPoint(dim):
        static, dynamic = h.tensor_get_mixed_sizes(dim.source)
        five = h.get_value_or_create_constant_index_op(5)
    assert static == 4 and dynamic.owner.name == "tensor.dim" and h.is_constant_int_value(five, 5)


def test_slices(find):
    outer, inner = (find("tensors", "tensor.extract_slice", at) for at in (0, 1))
    assert h.get_mixed_offsets(outer) == [1, outer.offsets[0]]
    assert h.get_mixed_strides(outer) == [1, 2] and not h.has_unit_stride(outer)
    assert [h.get_dropped_dims(inner).test(dim) for dim in (0, 1)] == [True, False]
    with ir.InsertionPoint(inner):
        merged = h.merge_offsets_sizes_and_strides(outer, inner, h.get_dropped_dims(outer))
    assert merged[0][0] == 2 and merged[1] == [1, 3]
    assert not h.verify_in_bounds_slice([4], [3], [2], [1])


def test_layouts():
    plain, strided = type_("memref<4x6xf32>"), type_("memref<4x6xf32, strided<[6, 1]>>")
    assert h.canonicalize_strided_layout(strided) == plain and not h.is_identity(strided)
    assert h.compute_strides([2, 3, 4]) == [12, 4, 1]
    assert h.linearize([1, 2, 3], [12, 4, 1]) == 23 and h.delinearize(23, [12, 4, 1]) == [1, 2, 3]


def test_inference_and_casts(find):
    source = type_("tensor<4x?xf32>")
    assert h.infer_result_type(tensor.PadOp, source, [1, 0], [2, 0]) == type_("tensor<7x?xf32>")
    view = h.infer_result_type(memref.SubViewOp, type_("memref<8xf32>"), [2], [3], [2])
    assert view == type_("memref<3xf32, strided<[2], offset: 2>>")
    forget, learn = (find("tensors", "tensor.cast", at) for at in (0, 1))
    assert h.can_fold_into_consumer_op(forget) and not h.can_fold_into_consumer_op(learn)
    assert not h.are_cast_compatible(tensor.CastOp, source, type_("tensor<5x?xf32>"))
    copy = find("buffers", "memref.copy")
    assert h.fold_mem_ref_cast(copy) and copy.source.type == type_("memref<4x6xf32>")


def test_reshapes(find):
    split = find("tensors", "tensor.expand_shape", 1)
    assert h.get_reassociation_indices(split) == [[0], [1, 2]]
    assert h.get_mixed_output_shape(split) == [4, 2, split.output_shape[0]]
    assert h.compose_reassociation_indices([[0, 1], [2]], [[0, 1]]) == [[0, 1, 2]]
    collapsed = h.infer_collapsed_type(tensor.CollapseShapeOp, split.result.type, [[0, 1], [2]])
    assert collapsed == type_("tensor<8x?xf32>")
    undone = h.fold_reshape_op(find("tensors", "tensor.expand_shape"), [None])
    assert undone == find("tensors", "tensor.collapse_shape").src


def test_permutations():
    assert h.invert_permutation_vector([1, 2, 0]) == [2, 0, 1]
    assert h.apply_permutation([4, 5, 6], attr("array<i64: 1, 2, 0>")) == [5, 6, 4]
    assert not h.is_permutation_vector([0, 0])
    assert h.get_i64_sub_array(attr("[1, 2, 3]"), drop_back=1) == [1, 2]


def test_affine(find):
    assert h.compose(map_("(a, b) -> (a + b)"), map_("(a) -> (a, a * 2)")) == map_("(a) -> (a * 3)")
    assert h.compose(map_("(a, b) -> (b floordiv 2, a)"), [1, -3]) == [-2, 1]
    assert h.inverse_permutation(map_("(a, b) -> (a)")) is None
    swapped = h.replace_dims_and_symbols(ir.AffineExpr.get_dim(0), [ir.AffineExpr.get_dim(1)], [])
    assert swapped.position == 1
    apply = find("affine", "affine.apply")
    with ir.InsertionPoint.after(apply):
        assert h.make_composed_folded_affine_min(map_("(a) -> (a, 4)"), [3]) == 3
        composed = h.make_composed_affine_apply(map_("()[s] -> (s - 1)"), [apply.result])
    assert h.get_affine_map(composed) == map_("()[s] -> (s * 2)")
    assert h.get_effective_basis(find("affine", "affine.delinearize_index")) == [8]
    assert not h.get_disjoint(find("affine", "affine.linearize_index"))


def test_structured_ops(find):
    generic = find("structured", "linalg.generic")
    init = h.get_dps_init_operand(generic, 0)
    assert h.get_dps_inputs(generic) == list(generic.inputs) and h.is_dps_init(generic, init)
    assert h.get_matching_indexing_map(generic, init) == map_("(i, j) -> (i)")
    assert not h.payload_uses_value_from_operand(generic, init)
    assert h.get_static_loop_ranges(generic) == [4, DYNAMIC]
    assert h.get_num_reduction_loops(generic) == 1 and h.has_index_semantics(generic)
    assert h.get_mixed_tiles(find("structured", "linalg.pack")) == [2, 4]


def test_control(find):
    loop, branch = find("control", "scf.for"), find("control", "scf.if")
    (twice,) = h.without_terminator(h.get_body(loop))
    assert h.get_yielded_values(loop) == [twice.result] and h.get_static_trip_count(loop) == 4
    assert not h.is_defined_outside_of_loop(loop, twice.result)
    assert h.then_yield(branch) == h.get_terminator(h.then_block(branch))
    assert h.else_block(find("control", "scf.if", 1)) is None
    assert h.get_mixed_step(find("control", "scf.forall")) == [1, 2]
    assert h.get_constant_upper_bound(find("affine", "affine.for")) == 9


def test_accessors(find):
    pad = find("tensors", "tensor.pad")
    assert h.get_mixed_low_pad(pad) == [0, pad.low[0]] and h.has_zero_high_pad(pad)
    assert h.get_constant_index(find("tensors", "tensor.dim")) == 1
    assert h.get_in_bounds_values(find("vectors", "vector.transfer_read")) == [True, False]
    assert h.invert_predicate(arith.CmpIPredicate.slt) is arith.CmpIPredicate.sge
    assert h.apply_cmp_predicate(arith.CmpIPredicate.slt, h.APInt(8, 200), h.APInt(8, 1))


def test_builders(find):
    row = find("vectors", "vector.extract")
    with ir.InsertionPoint(row):
        transposed = h.create(vector.TransposeOp, row.source, [1, 0])
        splat = h.create_scalar_or_splat_constant(type_("vector<2xi8>"), h.APInt(8, 1))
    assert transposed.result.type == type_("vector<4x2xf32>") and transposed.verify()
    assert h.match_one(splat)


def test_integers():
    byte, two = h.APInt(8, -7, is_signed=True), h.APInt(8, 2)
    assert (byte.udiv(two), byte.sdiv(two), byte.srem(two)) == (124, 253, 255)
    assert byte.slt(two) and byte.ugt(two) and h.smin(byte, two) == byte
    assert (byte.sext(16), byte.zext(16), byte.trunc(4), byte.ashr(1)) == (65529, 249, 9, 252)
    assert h.APInt(8, 100).smul_ov(two) == (200, True)
    assert h.APInt(128, 1).shl(100).log_base2() == 100
    assert repr(byte) == "APInt(8, -7, is_signed=True)"


def test_floats():
    single = h.get_float_semantics(type_("f32"))
    third, loses_info = (h.APFloat(1.0) / h.APFloat(3.0)).convert(single)
    assert loses_info and third.bitcast_to_ap_int() == 0x3EAAAAAB
    assert third.get_semantics() == single != h.APFloat(1.0).get_semantics()
    assert h.APFloat(-2.5).round_to_integral(h.RoundingMode.TowardNegative) == h.APFloat(-3.0)
    assert h.APFloat(300.0).convert_to_integer(8, False) is None
    assert h.APFloat(4.0).get_exact_inverse() == h.APFloat(0.25)
    nan = h.APFloat.get_nan(single)
    assert h.minimum(nan, third).is_nan() and h.minnum(nan, third) == third


@pytest.mark.parametrize(
    ("left", "right", "total"),
    [
        ("127 : i8", "1 : i8", "-128 : i8"),
        ("dense<[1, 2]> : tensor<2xi4>", "dense<1> : tensor<2xi4>", "dense<[2, 3]> : tensor<2xi4>"),
        ("1 : i8", "#ub.poison", "#ub.poison"),
    ],
)
def test_folding(left, right, total):
    operands = [attr(left), attr(right)]
    assert h.const_fold_binary_op(ir.IntegerAttr, operands, lambda x, y: x + y) == attr(total)


def test_folding_gives_up_or_casts():
    two = attr("2 : i8")
    assert h.const_fold_binary_op(ir.IntegerAttr, [two, None], lambda x, y: x + y) is None
    assert h.const_fold_unary_op_conditional(ir.IntegerAttr, [two], lambda x: None) is None
    kinds = ir.IntegerAttr, ir.IntegerAttr
    assert h.const_fold_cast_op(*kinds, [two], type_("i9"), lambda x: x.zext(9)) == attr("2 : i9")


def test_a_mapping_follows_the_copies(module, find):
    seen = []

    @pattern("cf.br")
    def copying(op, rewriter):
        loop, mapping = find("control", "scf.for"), h.IRMapping()
        mapping.map([loop.step], [loop.upperBound])
        copy = rewriter.clone(loop, mapping)
        seen.append(copy.step == loop.upperBound and mapping.lookup(loop.result) == copy.result)
        seen.append(mapping.lookup_or_null(loop.lowerBound))
        return rewriter.decline()

    before = str(module)
    apply_patterns(module, copying, fold=False, walk=True)
    assert seen == [True, None] and str(module) == before


def test_the_lists_of_the_bindings_are_taken(find):
    loop, mapping = find("control", "scf.for"), h.IRMapping()
    mapping.map(loop.inner_iter_args, loop.initArgs)
    assert mapping.lookup(loop.inner_iter_args[0]) == loop.initArgs[0]
    assert h.get_constant_int_values(loop.operands[:3]) == [0, 7, 2]
    assert h.get_as_op_fold_result(loop.body.arguments[:1]) == [loop.induction_variable]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: h.APInt(8, 256), "APInt: 256 does not fit in 8 bits as an unsigned number"),
        (lambda: h.APInt(8, 1).shl(-1), "but is -1; a Count is from 0 up to 2"),
        (lambda: h.APInt(128, 2**64), "a number that needs more than 64 bits"),
        (lambda: h.get_num_elements(type_("tensor<?xf32>")), "has no static shape"),
        (lambda: h.get_mixed_sizes(type_("f32")), "'op' must be OffsetSizeAndStrideOpInterface"),
        (lambda: h.is_permutation_vector(iter([0])), "'permutation' must be Sequence"),
        (lambda: h.get_value_or_create_constant_index_op(1), "there is no insertion point"),
        (lambda: h.is_memory_effect_free(ir.Operation.create("linalg.index")), "is in no block"),
        (lambda: h.IRMapping().map([], [1]), "expected a value, but got int"),
    ],
)
def test_an_error_says_what_is_wrong(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_two_induction_variables_are_not_multiplied(find):
    apply = find("affine", "affine.apply", 3)
    product, operands = map_("()[s, t] -> (s * t)"), [apply.mapOperands[0], apply.result]
    with ir.InsertionPoint.after(apply), pytest.raises(UsageError, match="two dimensions"):
        h.make_composed_affine_apply(product, operands)


def test_a_conversion_takes_back_what_a_helper_has_built(module):
    @conversion_pattern("cf.br")
    def building(op, adaptor, type_converter, rewriter):
        built.append(h.get_value_or_create_constant_index_op(99).owner.name)
        return rewriter.decline()

    built = []
    apply_partial_conversion(module, ConversionTarget(), building)
    assert set(built) == {"arith.constant"} and "constant 99" not in str(module)


def test_an_operand_that_is_gone_is_refused(find):
    dim = find("tensors", "tensor.dim")
    operand = h.get_op_operands(dim)[0]
    dim.erase()
    with pytest.raises(UsageError, match="has been erased"):
        h.get(operand)
