export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
}
