/* Wine 8 lacks this DLL, without which no Rust program starts. For tests only; never shipped. */

__declspec(dllimport) unsigned char SystemFunction036(void *, unsigned long);

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, length);
}
