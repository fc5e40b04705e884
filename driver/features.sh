#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: features.sh RELEASE COMPILER FLAGS...
#
# Prints a header that tells compat.h what the kernel has. Distributions backport, so
# each feature is found by compiling a use of it, never by the version number.
set -eu

echo "/* Generated for Linux $1. */"
shift

while IFS='|' read -r name header code; do
	printf '#include <%s>\n' linux/mm.h "$header" |
		{ cat && echo "void probe(void); void probe(void) { $code; }"; } |
		if "$@" -Werror -fsyntax-only -x c - 2>/dev/null; then
			echo "#define PMC_HAVE_$name"
		fi
done <<'END'
COMPILER|linux/sched.h|schedule()
CPUID_API|asm/cpuid/api.h|cpuid_eax(0)
MSRQ|asm/msr.h|wrmsrq(0, 0)
LEAVE_MM_VOID|linux/mmu_context.h|leave_mm()
VM_FLAGS_SET|linux/mm.h|vm_flags_set(NULL, 0)
HRTIMER_SETUP|linux/hrtimer.h|hrtimer_setup(NULL, NULL, 0, 0)
STRUCT_SYSCORE|linux/syscore_ops.h|register_syscore(NULL)
EXEC_STATE|linux/sched/exec_state.h|(void)current->exec_state
FILE_USER_PATH|linux/fs.h|file_user_path(current->mm->exe_file); file_user_inode(current->mm->exe_file)
TOPO_LLC_ID|asm/processor.h|(void)boot_cpu_data.topo.llc_id
TOPO_NODE_ID|asm/processor.h|(void)boot_cpu_data.topo.amd_node_id
MAX_THREADS|linux/topology.h|(void)__max_threads_per_core
NEWTASK_U64|trace/events/task.h|check_trace_callback_type_task_newtask((void (*)(void *, struct task_struct *, u64))0)
EXIT_GROUP_DEAD|trace/events/sched.h|check_trace_callback_type_sched_process_exit((void (*)(void *, struct task_struct *, bool))0)
END
