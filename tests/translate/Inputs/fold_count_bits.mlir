func.func @counts() -> (i32, i32, vector<2xi8>) {
  %c = arith.constant 40 : i32
  %v = arith.constant dense<-3> : vector<2xi8>
  %a = math.ctlz %c : i32
  %b = math.cttz %c : i32
  %p = math.ctpop %v : vector<2xi8>
  return %a, %b, %p : i32, i32, vector<2xi8>
}

func.func @unknown(%x: i32) -> i32 {
  %r = math.ctpop %x : i32
  return %r : i32
}
