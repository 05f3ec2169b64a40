//! A server on the loopback that answers as a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub(crate) struct Mock {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `answer` gets the head of each request, on a thread of its own, and gives a status and a body.
    pub(crate) fn start(answer: impl Fn(&str) -> (u16, String) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), Arc::clone(&mock.requests));
        let serve = move |mut stream: TcpStream| {
            let head = read_request(&stream);
            requests.lock().unwrap().push(head.clone());
            let (status, body) = answer(&head);
            let headers = format!("content-length: {}\r\nconnection: close\r\netag: \"1\"", body.len());
            _ = write!(stream, "HTTP/1.1 {status} \r\n{headers}\r\n\r\n{body}");
        };
        thread::spawn(move || {
            for (stream, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
                thread::spawn(move || serve(stream));
            }
        });
        mock
    }

    /// A bucket that is empty, and stays so.
    pub(crate) fn empty() -> Self {
        Self::start(|head| (if head.starts_with("GET") { 404 } else { 200 }, String::new()))
    }

    /// The heads of the requests so far that have a method.
    pub(crate) fn requests(&self, method: &str) -> Vec<String> {
        self.requests.lock().unwrap().iter().filter(|head| head.starts_with(method)).cloned().collect()
    }
}

fn read_request(stream: &TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let lines = Vec::from_iter(reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    _ = reader.read_exact(&mut vec![0; length.unwrap_or(0)]);
    lines.join("\n")
}
