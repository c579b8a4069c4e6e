// pass: convert-scf-to-cf
// rule: IndexSwitchLowering
// fault: It truncates the selector and the cases to 32 bits.
// kind: wrong-value
// upstream: fixed in #189230
// known
// call: [4294967297, 5, 6] -> [6]
func.func @main(%n: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %n -> i32
  case 1 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %r : i32
}
