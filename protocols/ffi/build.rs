fn main() {
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libaquarium.so.1");
}
