//! As much of an HTTPS server as the API server needs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// From a path and a body to the body of the reply. `None` closes the connection.
type Handler = dyn Fn(&str, &[u8]) -> Option<String> + Send + Sync;

pub struct Https {
    pub address: SocketAddr,
    /// `None` once it is stopping.
    connections: Arc<Mutex<Option<Vec<TcpStream>>>>,
    listener: Option<JoinHandle<()>>,
}

impl Https {
    /// With a certificate and its key, as PEM.
    pub fn start(address: &str, [certificate, key]: &[Vec<u8>; 2], handler: Arc<Handler>) -> Self {
        let (certificate, key) = (
            CertificateDer::from_pem_slice(certificate).unwrap(),
            PrivateKeyDer::from_pem_slice(key).unwrap(),
        );
        #[expect(deprecated, reason = "kube already builds rustls on ring, which does for loopback")]
        let tls = Arc::new(
            ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key).unwrap(),
        );

        let (listener, connections) =
            (TcpListener::bind(address).unwrap(), Arc::new(Mutex::new(Some(Vec::new()))));
        let (address, open) = (listener.local_addr().unwrap(), Arc::clone(&connections));
        let listener = std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let Some(open) = &mut *open.lock().unwrap() else { return };
                open.push(socket.try_clone().unwrap());
                socket.set_nodelay(true).unwrap();
                let stream = StreamOwned::new(ServerConnection::new(Arc::clone(&tls)).unwrap(), socket);
                let (mut stream, handler) = (BufReader::new(stream), Arc::clone(&handler));
                std::thread::spawn(move || {
                    let _ = converse(&mut stream, &*handler);
                    stream.get_ref().sock.shutdown(Shutdown::Both)
                });
            }
        });
        Self { address, connections, listener: Some(listener) }
    }
}

impl Drop for Https {
    fn drop(&mut self) {
        let open = self.connections.lock().unwrap().take();
        open.into_iter().flatten().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        // One more connection wakes the listener, which then sees that it must stop.
        let _ = TcpStream::connect(self.address);
        self.listener.take().map(JoinHandle::join);
    }
}

fn converse(stream: &mut BufReader<impl Read + Write>, handler: &Handler) -> io::Result<()> {
    loop {
        let head: Vec<_> =
            stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return Ok(()) };
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        stream.read_exact(&mut body)?;
        let Some(reply) = handler(path, &body) else { return Ok(()) };
        let reply = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{reply}",
            reply.len()
        );
        stream.get_mut().write_all(reply.as_bytes())?;
    }
}
