// An operator in C++: it packs its weights once, and then runs on batches of any size.
#include "kerf/target.h"

#include <vector>

class Linear
{
  public:
    Linear(int64_t inputs, int64_t outputs, const float *weight)
        : inputs(inputs), outputs(outputs), packed(static_cast<size_t>(inputs * outputs))
    {
        for (int64_t o = 0; o < outputs; o++)
            for (int64_t i = 0; i < inputs; i++)
                packed[static_cast<size_t>(i * outputs + o)] = weight[o * inputs + i];
    }

    void run(int64_t batch, const float *input, float *output) const
    {
        for (int64_t b = 0; b < batch; b++) {
            for (int64_t o = 0; o < outputs; o++) {
                float sum = 0;
                for (int64_t i = 0; i < inputs; i++)
                    sum += input[b * inputs + i] * packed[static_cast<size_t>(i * outputs + o)];
                output[b * outputs + o] = sum;
            }
        }
    }

  private:
    int64_t inputs, outputs;
    std::vector<float> packed;
};

static float *floats(const kerf_call *call, const char *name)
{
    return static_cast<float *>(kerf_data(call, name));
}

static kerf_kernel describe()
{
    kerf_kernel kernel = {"Linear", "linear", KERF_F32};
    kernel.create = [](const kerf_call *call, void **instance) {
        const kerf_tensor *weight = kerf_tensor_of(call, "weight");
        *instance = new Linear(weight->shape[1], weight->shape[0], floats(call, "weight"));
        return KERF_OK;
    };
    kernel.run = [](const kerf_call *call) {
        static_cast<const Linear *>(kerf_instance(call))
            ->run(kerf_int(call, "batch"), floats(call, "input"), floats(call, "output"));
        return KERF_OK;
    };
    kernel.destroy = [](void *instance) { delete static_cast<Linear *>(instance); };
    kernel.varies = "batch input";
    kernel.contract.concurrent = true;
    kernel.contract.narrow = true;
    return kernel;
}

static const kerf_kernel kernel = describe();

const kerf_target kerf_plugin = {KERF_ABI_VERSION, "operator", &kernel, 1};
