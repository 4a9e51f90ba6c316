#[derive(Debug)]
enum Shape {
    Dot,
    Line(i32),
}

#[inline(always)]
fn check(total: i32) {
    assert!(total < 0); // panics
}

#[inline(never)]
fn measure(scale: i32, weights: [u64; 3]) -> i32 {
    let (dot, line) = (Shape::Dot, Shape::Line(-4));
    let name = "ruler";
    let maybe = Some(&scale);
    let total = scale + name.len() as i32;
    println!("{dot:?} {line:?} {maybe:?} {weights:?}"); // stop in measure
    check(total); // call of check
    total
}

fn main() {
    let total = measure(std::env::args().count() as i32, [7, 8, 9]); // call of measure
    println!("{total}");
}
