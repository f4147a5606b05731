//! Sockets, where a case needs Linux to set the scene or to count what a runtime leaves behind.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::Arc;
use std::{fs, mem};

use gmp_core::net::{TcpListener, TcpStream, UdpSocket};
use gmp_core::{go, time};
use procfs::process::Process;
use socket2::SockRef;

use super::Case;
use super::case::Rig;
use super::harness::Launcher;
use super::kit::{Count, ms, shared, sized, start, yield_until};
use super::sockets::{connect, flood, listen, private_address};

pub const CASES: &[Case] = cases! {
    Parent, OneP, RealOs {
        a_port_with_no_listener_always_refuses,
    }
    Main, OneP, RealOs {
        a_dial_falls_back_on_the_other_ip_version,
    }
    Host, OneP, RealOs {
        the_end_of_a_runtime_frees_what_its_waiters_hold,
        a_socket_that_is_held_elsewhere_outlives_its_runtime,
        an_abandoned_write_does_not_hold_up_the_next,
    }
    Host, AnyPs, RealOs {
        a_wait_that_races_with_the_end_leaves_nothing_either,
    }
};

/// Moves this process to a network of its own, with nothing but loopback, if it may.
fn enter_private_network() -> bool {
    // SAFETY: the call takes no pointer.
    let unshare = |flags| unsafe { libc::unshare(flags) } == 0;
    if !unshare(libc::CLONE_NEWNET) && !unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET) {
        return false;
    }
    // SAFETY: all zeroes is a valid request.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|letter| letter as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    let any = std::os::unix::net::UnixDatagram::unbound().unwrap();
    // SAFETY: the request is valid for reading, and is the one that the command takes.
    unsafe { libc::ioctl(any.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) == 0 }
}

/// The system is left few local ports to pick from, so it often picks the one that is dialled.
fn a_port_with_no_listener_always_refuses(launcher: Launcher) {
    const PORTS: &str = "/proc/sys/net/ipv4/ip_local_port_range";
    let child = launcher.host(|rig| {
        if !enter_private_network() || fs::write(PORTS, "40000 40000").is_err() {
            return eprintln!("not checked: this process may not have a network of its own");
        }
        let dial = || {
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 40000));
            for _ in 0..100 {
                let patient = TcpStream::connect(address);
                for result in [patient, TcpStream::connect_timeout(&address, ms(20_000))] {
                    assert_eq!(result.unwrap_err().kind(), ErrorKind::ConnectionRefused);
                }
            }
            TcpListener::bind(address).unwrap();
        };
        for range in ["40000 40000", "40000 40003"] {
            fs::write(PORTS, range).unwrap();
            rig.value_of(dial);
            dial();
        }
    });
    let exit = child.run(&[]);
    eprint!("{}", exit.stderr);
    assert!(exit.status.success(), "{exit:?}");
}

fn a_dial_falls_back_on_the_other_ip_version() {
    let Ok(open) = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)) else {
        return eprintln!("not checked: this machine has no IPv6");
    };
    // Linux drops requests to a listener whose queue is full, as a broken network would.
    let silent = listen();
    SockRef::from(&silent).listen(0).unwrap();
    let addresses = [silent.local_addr().unwrap(), open.local_addr().unwrap()];
    let mut queued = Vec::new();
    let error = loop {
        match TcpStream::connect_timeout(&addresses[0], ms(100)) {
            Ok(stream) => queued.push(stream),
            Err(error) => break error,
        }
    };
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert_eq!(TcpStream::connect(&addresses[..]).unwrap().peer_addr().unwrap(), addresses[1]);
}

/// The process's threads and descriptors.
fn holdings() -> [usize; 2] {
    let process = Process::myself().unwrap();
    [process.tasks().unwrap().count(), process.fd().unwrap().count()]
}

/// A thread takes a moment to exit. If one never does, the watchdog ends the case.
fn await_holdings(before: [usize; 2]) {
    while holdings().iter().zip(before).any(|(&now, before)| now > before) {
        std::thread::sleep(ms(1));
    }
}

fn the_end_of_a_runtime_frees_what_its_waiters_hold(rig: &Rig) {
    let before = holdings();
    let mut addresses = [private_address(); 2];
    for _ in 0..sized(1000, 25) {
        // Each runtime binds the ports that the last one had.
        addresses = rig.value_of(move || {
            let listener = TcpListener::bind(addresses[0]).unwrap();
            let socket = UdpSocket::bind(addresses[1]).unwrap();
            let addresses = [listener.local_addr().unwrap(), socket.local_addr().unwrap()];
            let (client, server) = connect(&listener);
            for mut end in [client.try_clone().unwrap(), client, server] {
                start(move || end.read(&mut [0]));
            }
            start(move || listener.incoming().count());
            start(move || socket.recv_from(&mut [0]));
            addresses
        });
    }
    await_holdings(before);
}

fn a_wait_that_races_with_the_end_leaves_nothing_either(rig: &Rig) {
    let before = holdings();
    for _ in 0..sized(300, 25) {
        // With no time slice, a goroutine that has started gets as far as its wait.
        rig.without_time_slice().value_of(|| {
            let (listener, (started, starts)) = (listen(), Count::pair());
            go(move || {
                starts.bump();
                let _ = listener.accept();
            });
            yield_until(|| started.get() == 1);
        });
    }
    await_holdings(before);
}

fn a_socket_that_is_held_elsewhere_outlives_its_runtime(rig: &Rig) {
    let before = holdings();
    let (cloned, (in_arc, theirs)) =
        (TcpListener::bind(private_address()).unwrap(), shared(Arc::new(listen())));
    let address = cloned.local_addr().unwrap();
    for _ in 0..20 {
        let (clone, theirs) = (cloned.try_clone().unwrap(), theirs.clone());
        let returned = rig.value_of(move || {
            let returned = listen();
            for listener in [clone, returned.try_clone().unwrap()] {
                connect(&listener);
                start(move || listener.accept());
            }
            connect(&theirs);
            start(move || theirs.accept());
            returned
        });
        for listener in [&cloned, &*in_arc, &returned] {
            connect(listener);
        }
    }
    // The abandoned handles no longer count, even if the descriptor has been borrowed.
    cloned.as_fd();
    drop(cloned);
    TcpListener::bind(address).unwrap();
    in_arc.close();
    // Only the number that was borrowed stays in use.
    await_holdings([before[0], before[1] + 1]);
}

fn an_abandoned_write_does_not_hold_up_the_next(rig: &Rig) {
    let (mut client, mut server) = connect(&listen());
    let (theirs, mut outsiders) = (client.try_clone().unwrap(), client.try_clone().unwrap());
    let outsider = rig.value_of(move || {
        start(move || flood(&theirs));
        let outsider = std::thread::spawn(move || outsiders.write_all(b"?").unwrap());
        time::sleep(ms(10));
        outsider
    });
    let reader = std::thread::spawn(move || io::copy(&mut server, &mut io::sink()).unwrap());
    outsider.join().unwrap();
    rig.with_outsiders().value_of(move || client.write_all(b"!").unwrap());
    // The reader comes to the end, since the last handle that counts has been dropped.
    reader.join().unwrap();
}
