// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/client.h"

/// With --all-pairs, a source holds its destination's lock for as long as it tests it. That keeps
/// the rounds in step with no leader and no common clock, however long a run takes.
///
/// A lock is a server job that admits one client at a time, and to hold it is to be connected. So
/// the lock of a source that dies is released as any server drops a client that has gone.
namespace kcmping {

/// A host's listeners for this. Each value is added to the test's port.
enum class LockPort : unsigned {
    /// Admits one source to this host.
    own = 2,
    /// Admits one source to the previous host of the list, if that is not running the command.
    /// It listens until this host has finished its rounds.
    backup = 3,
    /// Listens once this host's servers have had a client besides the holder of its lock.
    overlap = 4,
};

uint64_t port_number(const Target& host, LockPort port);

/// One connection to such a listener, which lasts as long as this object.
class LockConnection {
public:
    enum class Answer { accepted, busy, no_listener, refused, silence };

    /// The caller's place in the list travels as the size of a ping, counting from 1.
    LockConnection(const Target& host, LockPort port, size_t own_place);

    /// Tries once, and waits for an answer while that is wanted. Throws if it is cancelled.
    Answer connect(const std::function<bool()>& is_wanted = [] { return true; });
    /// Tries for as long as another is connected.
    Answer connect_in_turn();
    bool is_open();

private:
    Target target_;
    Report unused_report_;
    Client client_;
    Settings settings_;
};

/// Between two tries of a listener. A signal ends it early.
void pause_before_retry();

} // namespace kcmping
