# The page's files inside the binary, as NAME=PATH: its own, then those of its libraries.
PAGE_SOURCES := $(sort $(foreach type,html js css svg,$(call find,web,*.$(type))))
PAGE_LIBRARIES := three/build/three.core.js three/build/three.module.js three/examples/jsm/controls/OrbitControls.js \
	uplot/dist/uPlot.esm.js uplot/dist/uPlot.min.css swagger-ui-dist/swagger-ui-bundle.js swagger-ui-dist/swagger-ui.css
PAGE_FONT := @fontsource-variable/inter/files/inter-latin-wght-normal.woff2
FILES_page := $(foreach file,$(PAGE_SOURCES),$(file:web/%=%)=$(file)) \
	$(foreach file,$(PAGE_LIBRARIES) $(PAGE_FONT),vendor/$(notdir $(file))=$(BUILD)/vendor/$(file))

# A bare import of three would need an inline import map, which the content policy forbids.
$(addprefix $(BUILD)/vendor/,$(PAGE_LIBRARIES)): $(BUILD)/vendor/%: node_modules/.package-lock.json
	@mkdir -p $(@D)
	@sed "s|^} from 'three';|} from './three.module.js';|" node_modules/$* > $@

$(BUILD)/vendor/$(PAGE_FONT): node_modules/.package-lock.json
	@install -D -m 644 node_modules/$(PAGE_FONT) $@
