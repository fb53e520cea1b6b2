// The keyboard calls of Windows consoles, with which old tutorials wait for a key.
#pragma once

#include <stdio.h>

#define getch getchar
#define _getch getchar
