/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIB_JOB_H
#define LIB_JOB_H

#include "os.h"

/* How long anything may take that has to outwait the kernel's CM. */
#define PATIENCE 100

enum role { CLIENT, SERVER, NR_ROLES };
enum how { STOP, RMDIR, NR_HOWS };

/* In the order that a client goes through them. */
enum phase {
	NONE, RESOLVE_ADDR, RESOLVE_ROUTE, CREATE_QP, CONNECT, START, TRANSFER, FINISH, DISCONNECT,
	NR_PHASES
};

extern const char *const role_names[NR_ROLES];
extern const char *const how_names[NR_HOWS];
extern const char *const phase_names[NR_PHASES];

/* A directory in configfs. Whatever the module refuses here ends the program. */
struct job {
	char name[32];
	bool exists;
	char settings[512];	/* all that was written, for reports */
};

/* What a file holds, and one value out of it. */
struct page {
	char text[4097];
};

struct word {
	char text[256];
};

__printf(2, 3) void job_create(struct job *job, const char *format, ...);
__printf(2, 3) void job_set(struct job *job, const char *format, ...);
bool job_start(struct job *job);
double job_end(struct job *job, enum how how);

void job_read(const struct job *job, const char *file, struct page *page);
unsigned long long job_number(const struct job *job, const char *file);
enum phase job_phase(const struct job *job);

static inline bool job_is_active(const struct job *job)
{
	return job->exists && job_number(job, "run");
}

struct word record_word(const struct page *record, const char *key);
unsigned long long record_number(const struct page *record, const char *key);
bool record_has(const struct page *record, const char *key, const char *value);

unsigned long live_count(const char *name);
void await_nothing_live(void);

#endif
