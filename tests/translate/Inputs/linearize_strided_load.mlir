func.func @fires(%m: memref<4x8xf32, strided<[16, 2], offset: 3>>, %i: index, %j: index) -> f32 {
  %r = memref.load %m[%i, %j] : memref<4x8xf32, strided<[16, 2], offset: 3>>
  return %r : f32
}
func.func @fires_identity(%m: memref<4x8xf32>, %i: index, %j: index) -> f32 {
  %r = memref.load %m[%i, %j] : memref<4x8xf32>
  return %r : f32
}
func.func @declines(%m: memref<4x8xf32, strided<[?, 1]>>, %i: index, %j: index) -> f32 {
  %r = memref.load %m[%i, %j] : memref<4x8xf32, strided<[?, 1]>>
  return %r : f32
}
