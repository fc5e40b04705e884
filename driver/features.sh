#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: features.sh RELEASE COMPILER FLAGS...
#
# Refuses a kernel that pmc cannot run on, or prints a header that tells compat.h what it has.
# Distributions backport, so each feature is found by compiling a use of it, never by the
# version number.
set -eu

release=$1 && shift

# Preprocesses to one line for each need that is not met.
needs() {
	cat <<'END'
#include <linux/version.h>
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
unmet "Linux 6.1 or later"
#endif
END
	for option in X86 SMP X86_LOCAL_APIC TRACEPOINTS PROC_FS PERF_EVENTS; do
		printf '#ifndef CONFIG_%s\nunmet "a kernel with CONFIG_%s"\n#endif\n' $option $option
	done
}

features() {
	cat <<'END'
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
}

# Turns rows of features into one program, as the headers take most of a compiler's time.
# Each use has a file name of its own, by which its errors are known.
program() {
	echo '#include <linux/mm.h>'
	while IFS='|' read -r name header code; do
		printf '#if __has_include(<%s>)\n#include <%s>\n' "$header" "$header"
		printf '#line 1 "use-of-%s"\n' "$name"
		echo "void use_$name(void); void use_$name(void) { $code; }"
		printf '#else\n#line 1 "use-of-%s"\n#error\n#endif\n#line 1 "headers"\n' "$name"
	done
}

refuse() {
	echo "pmc cannot be built for Linux $release: $1." >&2
	exit 1
}

unmet=$(needs | "$@" -E -P -x c - 2>/dev/null | sed -n 's/^unmet "\(.*\)"/\1/p' | sed 1q)
[ -z "$unmet" ] || refuse "it needs $unmet"

missing=$(features | program | "$@" -Werror -fsyntax-only -x c - 2>&1 |
	sed -n 's/^use-of-\([A-Z0-9_]*\):.*/^\1|/p')
present=$(features | grep -v -e "${missing:-^$}" || true)

# Otherwise a compiler that gave up early would seem to have found everything.
echo "$present" | sed '/^$/d' | program | "$@" -Werror -fsyntax-only -x c - 2>/dev/null ||
	refuse "its headers do not compile; install the compiler that built it"

echo "/* Generated for Linux $release. */"
echo "$present" | sed -n 's/^\([^|]*\)|.*/#define PMC_HAVE_\1/p'
