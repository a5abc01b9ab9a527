//! Lends our terminal to a child's process group, which the system stops as soon as it uses one that it lacks.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{mem, ptr};

use libc::{SIGCONT, SIGINT, SIGTSTP, SIGTTIN, SIGTTOU, pid_t};

pub struct Terminal {
    device: Option<File>,
    leader: pid_t,
    is_lent: bool,
}

impl Terminal {
    pub fn for_group(leader: u32) -> Terminal {
        Terminal { device: File::open("/dev/tty").ok(), leader: leader as pid_t, is_lent: false }
    }

    /// Lets the group go on if it has stopped for the terminal, and passes its Ctrl-Z on to our own job.
    pub fn attend(&mut self) {
        let Some(device) = self.device.as_ref().map(File::as_raw_fd) else { return };
        if !self.is_stopped_by_terminal() {
            return;
        }
        // SAFETY: these calls take numbers alone, and signal only our own group and our child's.
        unsafe {
            if self.is_lent {
                self.take_back();
                libc::killpg(libc::getpgrp(), SIGTSTP);
            } else if libc::tcgetpgrp(device) == libc::getpgrp() && libc::tcsetpgrp(device, self.leader) == 0
            {
                self.is_lent = true;
                libc::killpg(self.leader, SIGCONT);
            }
        }
    }

    /// While the terminal is lent, Ctrl-C reaches the child alone.
    pub fn was_interrupted(&self, status: ExitStatus) -> bool {
        self.is_lent && (status.signal() == Some(SIGINT) || status.code() == Some(128 + SIGINT))
    }

    fn is_stopped_by_terminal(&self) -> bool {
        // SAFETY: the structure is plain data, and with these flags the call neither waits nor reaps.
        unsafe {
            let mut about: libc::siginfo_t = mem::zeroed();
            let flags = libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_PID, self.leader as libc::id_t, &mut about, flags) == 0
                && [SIGTTIN, SIGTTOU, SIGTSTP].contains(&about.si_status())
        }
    }

    fn take_back(&mut self) {
        let Some(device) = self.device.as_ref().filter(|_| mem::take(&mut self.is_lent)) else { return };
        // SAFETY: the sets are plain data. Unless the signal is blocked, asking from the background stops us.
        unsafe {
            let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
            libc::sigemptyset(&mut blocked);
            libc::sigaddset(&mut blocked, SIGTTOU);
            libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
            libc::tcsetpgrp(device.as_raw_fd(), libc::getpgrp());
            libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.take_back();
    }
}
