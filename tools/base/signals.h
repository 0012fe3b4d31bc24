// SPDX-License-Identifier: GPL-2.0-only
#pragma once

namespace kcmping {

/// Blocks the signals that ask the tool to end, so that it can remove its jobs first. Call it
/// before starting a thread.
void hold_signals();

/// Whether one of them has come. They are never taken off the queue, so this stays true.
bool interrupted();

/// A new descriptor that polls as readable once interrupted() is true.
int open_signal_descriptor();

} // namespace kcmping
