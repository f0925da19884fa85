# A made-up LiteLLM config for a support product, with a proposed change:
# code reviews fall back to a cheaper model, and everything else gets a default fallback.
model_list:
  - model_name: chat
    litellm_params:
      model: anthropic/claude-sonnet-4-6
      api_key: os.environ/ANTHROPIC_API_KEY
      order: 1
  - model_name: chat
    litellm_params:
      model: bedrock/us.anthropic.claude-sonnet-4-6
      aws_region_name: us-east-1
      order: 2

  - model_name: general
    litellm_params:
      model: openai/gpt-5.6-terra
      api_key: os.environ/OPENAI_API_KEY
      reasoning_effort: low

  - model_name: code-review
    litellm_params:
      model: anthropic/claude-opus-4-8
      api_key: os.environ/ANTHROPIC_API_KEY

  - model_name: summarise
    litellm_params:
      model: anthropic/claude-haiku-4-5
      api_key: os.environ/ANTHROPIC_API_KEY
  - model_name: summarise-long
    litellm_params:
      model: anthropic/claude-sonnet-4-6
      api_key: os.environ/ANTHROPIC_API_KEY

  - model_name: classify
    litellm_params:
      model: openai/gpt-5.6-luna
      api_key: os.environ/OPENAI_API_KEY
      weight: 3
  - model_name: classify
    litellm_params:
      model: anthropic/claude-haiku-4-5
      api_key: os.environ/ANTHROPIC_API_KEY
      weight: 1

  # Customers' personal data must stay on our own server.
  - model_name: redact
    litellm_params:
      model: openai/llama-3.3-70b
      api_base: http://vllm:8000/v1
      api_key: os.environ/VLLM_API_KEY

  - model_name: embed
    litellm_params:
      model: openai/text-embedding-3-large
      api_key: os.environ/OPENAI_API_KEY

router_settings:
  num_retries: 2
  fallbacks:
    - chat: [general]
    - code-review: [summarise-long]
    - summarise: [summarise-long]
    - embed: []
  default_fallbacks: [general]

general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
