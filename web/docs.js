/* global SwaggerUIBundle */
// Without validatorUrl: null, Swagger UI sends the document's address to an outside validator.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null, deepLinking: true });
