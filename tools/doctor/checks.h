// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/exam.h"

namespace kcmping {

/// Runs the checks below in their order, and puts their outcomes in the report.
void examine(Fabric& fabric, const Options& options, Report& report);

/// Returns whether a kcmping server could be reached, without which no other check can run.
bool check_contact(Exam& exam);
void check_mtu(Exam& exam);
void check_data(Exam& exam);
void check_loss(Exam& exam);
void check_rate(Exam& exam);
void check_cms(Exam& exam);
void check_classes(Exam& exam);

/// For check_contact(), after this run met silence. If other settings get through, it finds the
/// fault that they avoid, adopts them and returns true.
bool find_detour(Exam& exam, const Run& silent);
/// The finding for a run that met silence, when there is no such detour.
Finding explain_silence(Exam& exam, const Run& silent);
/// The finding for a run that failed, if a CM of this host has stopped.
std::optional<Finding> find_dead_cm(Exam& exam, const Run& failed);

/// The finding for these values of the ToS, none of which gets through.
Finding dropped_classes(Exam& exam, const std::vector<unsigned>& classes);
/// Finds the damage that any probe has met, if that has not been done yet.
void report_damage(Exam& exam);
/// Streams WRITEs for a second, and keeps their rate if it is the best in that direction.
Run measure_stream(Exam& exam, Way way);

} // namespace kcmping
