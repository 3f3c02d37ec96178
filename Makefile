# A front end to CMake 4.4 and GCC 16. Each target installs what it lacks, those two included.

BUILD_PACKAGES = libc6-dev pkg-config libicu-dev libjson-c-dev libxxhash-dev \
                 libzstd-dev zlib1g-dev libminizip-dev libexpat1-dev libgumbo-dev libcsv-dev \
                 libmd-dev poppler-utils libmicrohttpd-dev libdnnl-dev \
                 libxgboost-dev libcurl4-openssl-dev libssl-dev libpcre2-dev libmsgpack-dev \
                 libisal-dev ca-certificates
TEST_PACKAGES = libcmocka-dev libsimde-dev python3-dev python3-pytest python3-sklearn \
                python3-xxhash zstd chromium chromium-driver python3-selenium \
                python3-pytest-xdist python3-msgpack binutils mandoc zsh fish
REFERENCE_PACKAGES = libreoffice-writer libreoffice-calc
ENGINE_PACKAGES = default-jre-headless git iproute2
LINT_PACKAGES = clang-format-22 clang-tidy-22 git
BENCH_PACKAGES = fasttext icu-devtools python3-icu libreoffice-writer python3-fasttext time wrk \
                 unrtf

SANITIZERS ?= address,undefined
JOBS ?= $(shell nproc)
ROOT =
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
export PYTHON
export PATH := $(CURDIR)/build/toolchain/bin:$(PATH)
export PYTHONDONTWRITEBYTECODE = 1

NEED = @scripts/need-packages
C_FILES = $(shell find bench cli examples include python server src tests -name '*.[ch]')
PYTEST = -m pytest -q -rs -p no:cacheprovider
IN_PARALLEL = --numprocesses $(JOBS) --dist loadfile
WITH_PACKAGE = PYTHONPATH=$(CURDIR)/build/python:$(CURDIR)/recipes
RECIPE = build/recipe
TEACHERS = build/teachers/bin/python
ENGINES = scripts/with-engines
PEERS = build/peers/bin/python
SPACY_IF_POSSIBLE = scripts/need-spacy-model build/teachers || echo 'The tests that need it are skipped.'

# $(call cmake_build,FOLDER,OPTIONS)
cmake_build = cmake -S . -B $(1) $(2) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
              -DCMAKE_TARGET_MESSAGES=OFF && \
              cmake --build $(1) --parallel $(JOBS) -- --no-print-directory --quiet

.PHONY: all demo install test test-all test-threads test-clean-root test-arm cross-test sanitize fuzz \
        lint format bench reproduce reproduce-mhfd model deep-model chinese-model toolchain \
        teachers engines peers clean
.NOTPARALLEL:

all: toolchain
	$(NEED) $(BUILD_PACKAGES)
	@$(call cmake_build,build)

demo: all
	@scripts/demo

install: all
	cmake --install build --prefix $(PREFIX)

test: toolchain
	$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(call cmake_build,build,-DHLD_TESTS=ON -DHLD_PYTHON=ON)
	@$(SPACY_IF_POSSIBLE)
	@scripts/need-venv build/python-tests tests/python/requirements.txt
	ctest --test-dir build --output-on-failure --parallel $(JOBS)
	$(PYTHON) $(PYTEST) $(IN_PARALLEL) tests/cli tests/report tests/server tests/install
	$(WITH_PACKAGE) build/python-tests/bin/python $(PYTEST) tests/python

# The same tests with warnings as errors, under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize: toolchain
	$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(call cmake_build,build/sanitize,-DHLD_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
	    -DHLD_SANITIZE=$(SANITIZERS) -DCMAKE_BUILD_TYPE=RelWithDebInfo)
	@HLD=build/sanitize/hld $(SPACY_IF_POSSIBLE)
	ctest --test-dir build/sanitize --output-on-failure --parallel $(JOBS)
	HLD=build/sanitize/hld $(PYTHON) $(PYTEST) $(IN_PARALLEL) tests/cli \
	    tests/server/test_api.py tests/server/test_guards.py

# The tests that use several threads, under ThreadSanitizer. A report fails its test.
test-threads: toolchain
	$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(call cmake_build,build/tsan,-DHLD_TESTS=ON -DHLD_SANITIZE=thread -DCMAKE_BUILD_TYPE=RelWithDebInfo)
	ctest --test-dir build/tsan --output-on-failure --parallel $(JOBS) \
	    -R 'test_(base|api|batch|boosting|disk_cache|gradients)$$'
	HLD=build/tsan/hld $(PYTHON) $(PYTEST) $(IN_PARALLEL) tests/cli --ignore tests/cli/test_properties.py \
	    tests/server/test_api.py tests/server/test_guards.py -k 'threads or at_once or sigterm or watched'

# Each libFuzzer target for five minutes. `make fuzz FUZZ="-t 60 model"` runs one for a minute.
fuzz: all
	@JOBS=$(JOBS) scripts/fuzz $(FUZZ)

# Also the tests against real outside programs, which install several gigabytes.
test-all: test test-threads teachers engines
	$(NEED) $(REFERENCE_PACKAGES)
	@scripts/need-venv build/clients tests/clients/requirements.txt
	build/clients/bin/python $(PYTEST) tests/clients
	$(TEACHERS) $(PYTEST) tests/recipes tests/references
	$(WITH_PACKAGE) $(ENGINES) $(PYTEST) tests/engines
	build/engines/bin/python $(PYTEST) tests/packaging

# The README's two commands, on the last commit, in a new Debian root. ROOT=FOLDER keeps the root.
test-clean-root:
	scripts/in-root "$(ROOT)" make JOBS=$(JOBS) demo test

# The last commit on 64-bit Arm, under qemu. Its root is kept, so a second run builds only what changed.
test-arm:
	scripts/in-root "$(or $(ROOT),/var/cache/hld-arm-root)" make JOBS=$(JOBS) cross-test

# For test-arm's root alone. Debian's oneDNN and XGBoost install for one architecture at a time, so
# the build for x86-64, which only scores with `fast`, does without them.
ARM_LIBRARIES = $(filter %-dev,$(BUILD_PACKAGES)) libcmocka-dev pkgconf
cross-test: toolchain
	dpkg --add-architecture arm64
	$(NEED) $(filter-out libdnnl-dev libxgboost-dev libmsgpack-dev,$(BUILD_PACKAGES)) libsimde-dev \
	    $(addsuffix :arm64,$(ARM_LIBRARIES) libgomp1) gcc-16-aarch64-linux-gnu qemu-user
	@$(call cmake_build,build/x86,)
	@CMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/arm64.cmake $(call cmake_build,build/arm,-DHLD_TESTS=ON)
	@test -f build/arm/lib/libhld-pretrained.so
	scripts/same-scores build/x86/hld "qemu-aarch64 build/arm/hld"
	ctest --test-dir build/arm --output-on-failure --parallel $(JOBS)

# clang-tidy borrows GCC's omp.h, since Clang's own would replace other packages.
lint: toolchain
	$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
	@scripts/need-venv build/linters scripts/linters.txt
	@cmake -S . -B build/lint -DHLD_TESTS=ON -DHLD_PYTHON=ON --log-level=WARNING
	@mkdir -p build/lint/gcc && ln -sf "$$($(CC) -print-file-name=include/omp.h)" build/lint/gcc
	@clang-format-22 --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -n 4 scripts/tidy build/lint
	build/linters/bin/ruff format --check
	build/linters/bin/ruff check
	build/linters/bin/mypy

format:
	$(NEED) $(LINT_PACKAGES)
	@scripts/need-venv build/linters scripts/linters.txt
	@clang-format-22 -i $(C_FILES)
	build/linters/bin/ruff format

# The figures in the docs. `make bench BENCH=speed` runs one script of bench/.
BENCH ?= speed detectrl ablation unseen robustness passages documents server binding growth
bench: toolchain $(RECIPE)/train.jsonl $(if $(filter features,$(BENCH)),peers) \
       $(if $(filter features syntax deep_speed hld_% mhfd_%,$(BENCH)),teachers) \
       $(if $(filter chinese features,$(BENCH)),$(RECIPE)/zh.jsonl) \
       $(if $(filter engines,$(BENCH)),engines)
	$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES)
	@$(call cmake_build,build,-DHLD_TESTS=ON -DHLD_PYTHON=ON)
	@for name in $(BENCH); do \
	    case $$name in \
	    syntax | deep_speed | hld_* | mhfd_*) run="$(TEACHERS)" ;; \
	    engines) run="$(ENGINES)" ;; features) run="$(PEERS)" ;; *) run="$(PYTHON)" ;; \
	    esac; \
	    $(WITH_PACKAGE) $$run bench/$$name.py || exit 1; \
	done

# The HLD paper's tables and figures. An interrupted run resumes.
reproduce:
	@$(MAKE) --no-print-directory bench BENCH="hld_tables hld_figures"

# The same for the MHFD paper.
reproduce-mhfd:
	@$(MAKE) --no-print-directory bench BENCH="mhfd_tables mhfd_speed"

# The shipped English model, from the corpora in HLD_DATA and the two teachers.
model: all $(RECIPE)/train.jsonl $(RECIPE)/syntax.conllu $(RECIPE)/words.vec
	build/hld train --name en-fast --language en --tagger $(RECIPE)/syntax.conllu \
	    --vectors $(RECIPE)/words.vec --weight-field weight --output models/en-fast.hld \
	    $(RECIPE)/train.jsonl

# The shipped deep model, over the tagger and vectors of that one. An interrupted run resumes.
deep-model: all $(RECIPE)/train.jsonl
	@build/hld pull --quiet sentence-transformers/all-MiniLM-L6-v2 >/dev/null
	build/hld train --method deep --name en-deep --weight-field weight \
	    --hold-out $$(paste -sd, recipes/deep_held_out.txt) --checkpoint $(RECIPE)/deep.checkpoint \
	    --output models/en-deep.hld $(RECIPE)/train.jsonl

# The shipped Chinese model, in the same way as the English one.
chinese-model: all $(RECIPE)/zh.jsonl $(RECIPE)/zh.conllu $(RECIPE)/zh.vec
	build/hld train --name zh-fast --language zh --tagger $(RECIPE)/zh.conllu \
	    --vectors $(RECIPE)/zh.vec --weight-field weight --output models/zh-fast.hld $(RECIPE)/zh.jsonl

toolchain:
	@scripts/need-toolchain build/toolchain

teachers: all
	@scripts/need-venv build/teachers recipes/teachers.txt
	@scripts/need-spacy-model build/teachers
	@build/hld pull --quiet sentence-transformers/all-MiniLM-L6-v2 >/dev/null

engines:
	$(NEED) $(ENGINE_PACKAGES)
	@scripts/need-venv build/engines tests/engines/requirements.txt

peers:
	@scripts/need-venv build/peers bench/peers.txt

$(RECIPE)/train.jsonl: recipes/prepare_training.py
	$(NEED) python3 zstd
	$(PYTHON) $< $@

$(RECIPE)/syntax.conllu: recipes/label_syntax.py | teachers
	$(TEACHERS) $< --model build/teachers/en_core_web_sm $@

$(RECIPE)/words.vec: recipes/distil_vectors.py | teachers
	$(TEACHERS) $< $@

$(RECIPE)/zh.jsonl: recipes/prepare_chinese.py
	$(NEED) python3 zstd
	$(PYTHON) $< $@

$(RECIPE)/zh.conllu: recipes/label_syntax.py | teachers $(RECIPE)/zh.jsonl
	@scripts/need-spacy-model build/teachers zh_core_web_sm
	$(TEACHERS) $< --model build/teachers/zh_core_web_sm --texts $(RECIPE)/zh.jsonl \
	    --words-per-corpus 120000 $@

$(RECIPE)/zh.vec: recipes/distil_vectors.py | teachers $(RECIPE)/zh.jsonl
	$(TEACHERS) $< --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 \
	    --texts $(RECIPE)/zh.jsonl --kind simplified $@

clean:
	rm -rf build
