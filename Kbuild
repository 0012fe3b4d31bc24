# SPDX-License-Identifier: GPL-2.0-only

obj-m += kcmping.o
ccflags-y += -I$(src)/kmod

kcmping-y := kmod/main.o
kcmping-y += $(addprefix kmod/control/, \
	control.o granted.o job_attrs.o lists.o parse.o print.o records.o \
	result_attrs.o setting.o settings_attrs.o)
kcmping-y += $(addprefix kmod/job/, \
	admit.o client.o job.o server.o session.o)
kcmping-y += $(addprefix kmod/workload/, \
	bw.o connect.o initiator.o lat.o meter.o payload.o ping.o plan.o reg.o \
	result.o stream.o stream_plan.o stream_setup.o target.o workload.o)
kcmping-y += $(addprefix kmod/conn/, \
	answer.o conn.o dial.o explain.o info.o memory.o message.o route.o wait.o)
kcmping-y += $(addprefix kmod/cm/, \
	cm.o ib_cm.o ib_gid.o ib_listen.o ib_path.o ib_subnet.o listener.o \
	rdma_cm.o sa.o)
kcmping-y += $(addprefix kmod/verbs/, \
	buf.o cells.o cq.o device.o queue.o rq.o sq.o)
kcmping-y += $(addprefix kmod/base/, \
	addr.o cpu.o error.o hist.o pattern.o settings.o status.o test.o \
	thread.o timeline.o wait.o wire.o)

# For guests only: scripts/build names the folders of selftests/ that hold a module.
obj-m += $(KCMPING_TEST_MODULES:%=%/)
