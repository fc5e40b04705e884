/* SPDX-License-Identifier: GPL-2.0-only */
#define __ffs(word)	((unsigned int)__builtin_ctz(word))
#define hweight32(word) ((unsigned int)__builtin_popcount(word))
