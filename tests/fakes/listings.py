"""What each kind of server says of its models, outside a request for a reply."""

# The field in which its list of models gives the window.
_WINDOW_FIELDS = {
    "vllm": "max_model_len",
    "openrouter": "context_length",
    "groq": "context_window",
    "mistral": "max_context_length",
}
TRAINED_WINDOW = 262_144


def listing(fake, path, body):
    """The answer to a GET, or to a POST of `body`; None for a 404."""
    names, window = fake.compat_models or ["fake"], fake.window
    match fake.flavour, path:
        case "llama.cpp", "/props":
            return {
                "default_generation_settings": {"n_ctx": window},
                "chat_template_caps": {"supports_tools": fake.supports_tools},
                "modalities": {"vision": fake.has_vision},
            }
        case flavour, "/v1/models":
            sized = {_WINDOW_FIELDS[flavour]: window} if flavour in _WINDOW_FIELDS else {}
            if fake.has_vision:
                sized |= (
                    {"architecture": {"input_modalities": ["text", "image"]}}
                    if flavour == "openrouter"
                    else {"capabilities": {"vision": True}}
                )
            return {"data": [{"id": name} | sized for name in names]}
        case "ollama", "/api/ps":
            local = (name for name in fake.loaded if not name.endswith("cloud"))
            tagged = (name if ":" in name else f"{name}:latest" for name in local)
            return {"models": [{"name": name, "context_length": window} for name in tagged]}
        case "ollama", "/api/show":
            return {
                "model_info": {"llama.context_length": TRAINED_WINDOW},
                "capabilities": ["vision"] if fake.has_vision else [],
            }
        case "ollama", "/api/generate" if fake.loads_when_asked:
            fake.loaded.add(body["model"])
            return {"done": True, "done_reason": "load"}
        case "lmstudio", "/api/v0/models":
            loaded = {name: {"loaded_context_length": window} for name in fake.loaded}
            return {
                "data": [
                    {"id": name, "max_context_length": TRAINED_WINDOW} | loaded.get(name, {})
                    for name in names
                ]
            }
        case "lmstudio", _:
            return {"error": "Unexpected endpoint or method. Returning 200 anyway"}
    return None
