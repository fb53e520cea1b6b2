__global__ void hello(char* text, int n, long long* ticks) {
  if (blockIdx.x + threadIdx.x > 0) return;
  const char* greeting = "Hello CUDA!";
  unsigned start = clock();
  for (int i = 0; i < n; i++)
    text[i] = i < 11 ? greeting[i] : 0;
  *ticks = (unsigned)clock() - start;
}
