// Visual Studio's precompiled header, which old tutorials include.
#pragma once

#include <stdio.h>
#include <stdlib.h>

typedef char _TCHAR;
#define _tmain main
#define _T(text) text
