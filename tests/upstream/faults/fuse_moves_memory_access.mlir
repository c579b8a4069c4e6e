// pass: linalg-fuse-elementwise-ops
// rule: FuseElementwiseOps
// fault: It copies a producer's body into the consumer, though that moves or repeats an access to memory.
// kind: wrong-value
// upstream: reported in #170036
// call: [[1, 2], 3] -> [[4, 5]]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>, %m: memref<i32>) -> tensor<2xi32> {
  %zero = arith.constant 0 : i32
  %out = tensor.empty() : tensor<2xi32>
  %a = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%out : tensor<2xi32>) {
  ^bb0(%o: i32):
    %x = memref.load %m[] : memref<i32>
    linalg.yield %x : i32
  } -> tensor<2xi32>
  memref.store %zero, %m[] : memref<i32>
  %r = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a, %t : tensor<2xi32>, tensor<2xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %z = arith.addi %x, %y : i32
    linalg.yield %z : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
