/* Included before every file: calls that overflow, hide errors or are not thread-safe do not compile. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#undef sprintf
#undef vsprintf
#define strcpy(...) banned_use_buf_add
#define strcat(...) banned_use_buf_add
#define strncpy(...) banned_use_buf_add
#define strncat(...) banned_use_buf_add
#define sprintf(...) banned_use_buf_printf
#define vsprintf(...) banned_use_buf_vprintf
#define strtok(...) banned_use_str_next
#define atoi(...) banned_use_str_to_u64
#define atol(...) banned_use_str_to_u64
#define gmtime(...) banned_use_gmtime_r
#define localtime(...) banned_use_localtime_r
