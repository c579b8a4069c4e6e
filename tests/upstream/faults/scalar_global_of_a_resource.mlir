// pass: finalize-memref-to-llvm
// rule: memref.global
// fault: The lowering of a global of rank 0 aborts if its value is a resource.
// kind: crash
// upstream: not found
// call: [] -> [7]
memref.global "private" constant @c : memref<i8> = dense_resource<seven>
func.func @main() -> i8 {
  %c = memref.get_global @c : memref<i8>
  %r = memref.load %c[] : memref<i8>
  return %r : i8
}
{-# dialect_resources: {builtin: {seven: "0x0100000007"}} #-}
