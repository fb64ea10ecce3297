//! A web server on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
};

pub struct Request {
    pub path: String,
    pub body: String,
}

/// Returns its origin. `answer` gives all that follows `HTTP/1.1 `.
pub fn serve(answer: impl Fn(Request) -> String + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let answer = answer.clone();
            std::thread::spawn(move || {
                (&connection).write_all(format!("HTTP/1.1 {}", answer(read(&connection)?)).as_bytes()).ok()
            });
        }
    });
    origin
}

fn read(connection: &TcpStream) -> Option<Request> {
    let mut request = BufReader::new(connection);
    let head: Vec<String> =
        request.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(request.take(length.unwrap_or(0))).ok()?;
    Some(Request { path: head.first()?.split(' ').nth(1)?.into(), body })
}

pub fn page(html: &str) -> String {
    format!(
        "200 OK\r\nContent-Type: text/html; charset=utf-8\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{html}",
        html.len()
    )
}
