//! Keeps one connection's actions in the order in which they were sent.

use std::sync::{Mutex, PoisonError};

use tokio::sync::watch;

#[derive(Default)]
pub struct Order(Mutex<Vec<Queued>>);

#[derive(Clone)]
struct Queued {
    /// Absent for a tool that needs none.
    session: Option<String>,
    ended: watch::Receiver<()>,
}

/// An action's place in the queue, which it keeps until this is dropped.
pub struct Place {
    earlier: Vec<Queued>,
    _running: watch::Sender<()>,
}

impl Order {
    /// It does not wait, so calls get their places in the order in which they are first polled. Actions in two
    /// different sessions cannot affect each other, and run side by side.
    pub fn join(&self, session: Option<&str>) -> Place {
        let mut queue = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queue.retain(|queued| queued.ended.has_changed().is_ok());
        let is_related = |queued: &&Queued| queued.session.as_deref().zip(session).is_none_or(|(a, b)| a == b);
        let earlier = queue.iter().filter(is_related).cloned().collect();
        let (running, ended) = watch::channel(());
        queue.push(Queued { session: session.map(Into::into), ended });
        Place { earlier, _running: running }
    }
}

impl Place {
    pub async fn reached(&mut self) {
        for earlier in &mut self.earlier {
            let _ = earlier.ended.changed().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn an_action_waits_for_all_earlier_ones_but_those_of_another_session() {
        let order = Order::default();
        let first = order.join(Some("a"));
        let [mut second, mut elsewhere, mut on_host] = [Some("a"), Some("b"), None].map(|session| order.join(session));
        let is_reached = |place: &mut Place| place.reached().now_or_never().is_some();
        assert_eq!([&mut second, &mut elsewhere, &mut on_host].map(is_reached), [false, true, false]);
        drop((first, elsewhere));
        assert_eq!([&mut second, &mut on_host].map(is_reached), [true, false]);
        drop(second);
        assert!(is_reached(&mut on_host));
    }
}
