// Makes a unit take its branches for Android, on glibc.
#pragma once

#define __ANDROID__ 1
#define pthread_gettid_np(thread) ((void)(thread), 0)
