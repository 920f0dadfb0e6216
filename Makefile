# make && make install && make installcheck, as for any extension.  The commands
# in tasks.mk (demo, test, bench and so on) set up a server of their own instead.

top := $(dir $(firstword $(MAKEFILE_LIST)))
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(top)ksid.control)
PG_CONFIG ?= pg_config

sources = $(wildcard $(addprefix $(top)src/,*.$(1) */*.$(1) */*/*.$(1)))

EXTENSION = ksid
MODULE_big = ksid
OBJS = $(patsubst $(top)%.c,%.o,$(sort $(call sources,c)))
DATA = $(patsubst $(top)%,%,$(wildcard $(top)sql/ksid--*.sql)) sql/ksid-portable.sql
PG_CPPFLAGS = -I$(top)src -DKSID_VERSION='"$(EXTVERSION)"'

REGRESS = $(sort $(basename $(notdir $(wildcard $(top)expected/*.out))))
REGRESS_OPTS = --load-extension=ksid --encoding=UTF8 --no-locale

# JIT could not link inlined bitcode against the symbols that exports.map hides.
override with_llvm = no

.DEFAULT_GOAL = all
include $(top)scripts/tasks.mk

# The tasks work before PostgreSQL is installed, so only other goals need PGXS.
ifneq ($(filter-out $(TASKS),$(or $(MAKECMDGOALS),all)),)
ifeq ($(wildcard $(shell $(PG_CONFIG) --includedir-server)/postgres.h),)
$(error postgres.h not found: install PostgreSQL's server development files, or set PG_CONFIG)
endif
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# Public IDs use the OpenSSL that the server was built with, if any.
SHLIB_LINK += $(filter -lcrypto,$(LIBS))

ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,--version-script=$(top)src/exports.map
override CFLAGS += -fno-semantic-interposition
endif

$(OBJS): $(call sources,h) $(top)ksid.control | object-dirs

# For a build outside the source tree.
.PHONY: object-dirs
object-dirs:
	@mkdir -p $(sort $(dir $(OBJS)))
endif
