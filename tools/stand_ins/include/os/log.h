// The open headers of Darwin lack this one. As there, the format is checked against the arguments.
#pragma once

#define OS_LOG_DEFAULT nullptr
#define os_log(log, format, ...) \
  ((void)(log), (void)__builtin_os_log_format_buffer_size(format, __VA_ARGS__))
