// NVIDIA's cuBLAS, through its cublasLt interface, which has the fp8 product with block scales. It
// is column-major, so it computes the transpose: its first operand is B.
#include "cuda_run.hpp"

#include <cublasLt.h>

namespace
{

constexpr size_t workspace_bytes = 32 << 20; // what NVIDIA recommends for Hopper

struct Run : CudaRun {
    using CudaRun::CudaRun;
    cublasLtHandle_t library = nullptr;
    cublasLtMatmulDesc_t product = nullptr;
    cublasLtMatrixLayout_t a = nullptr, b = nullptr, c = nullptr;
    cublasLtMatmulPreference_t preference = nullptr;

    ~Run() override
    {
        cublasLtMatmulPreferenceDestroy(preference);
        for (auto layout : {a, b, c})
            cublasLtMatrixLayoutDestroy(layout);
        cublasLtMatmulDescDestroy(product);
        cublasLtDestroy(library);
    }

    template <typename T>
    void set(cublasLtMatmulDescAttributes_t attribute, T value)
    {
        cublasLtMatmulDescSetAttribute(product, attribute, &value, sizeof value);
    }
};

cudaDataType_t cuda_type(gpurun_type type)
{
    return type == GPURUN_F64   ? CUDA_R_64F
           : type == GPURUN_F32 ? CUDA_R_32F
           : type == GPURUN_F16 ? CUDA_R_16F
                                : CUDA_R_16BF;
}

template <typename T>
std::vector<T> download(const task *work, cl_mem buffer, size_t count)
{
    std::vector<T> elements(count);
    clEnqueueReadBuffer(work->opencl->queue, buffer, CL_TRUE, 0, count * sizeof(T), elements.data(),
                        0, nullptr, nullptr);
    return elements;
}

// The same codes and scales as gpurun multiplies, with the scales in the order that cuBLAS wants.
void use_fp8(Run &run, size_t m, size_t n, size_t k)
{
    const task *work = run.work;
    run.inputs[0] = run.upload(download<char>(work, work->inputs[0], m * k).data(), m * k);
    run.inputs[1] = run.upload(download<char>(work, work->inputs[1], n * k).data(), n * k);
    size_t k_blocks = (k + 127) / 128, n_blocks = (n + 127) / 128, pitch = (k_blocks + 3) / 4 * 4;
    auto of_a = download<float>(work, work->scales[0], m * k_blocks);
    auto of_b = download<float>(work, work->scales[1], n_blocks * k_blocks);
    std::vector<float> turned(of_a.size()), padded(n_blocks * pitch);
    for (size_t i = 0; i < of_a.size(); i++)
        turned[i % k_blocks * m + i / k_blocks] = of_a[i];
    for (size_t i = 0; i < of_b.size(); i++)
        padded[i / k_blocks * pitch + i % k_blocks] = of_b[i];

    run.set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    run.set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F);
    run.set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F);
    run.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, run.upload(padded.data(), 4 * padded.size()));
    run.set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, run.upload(turned.data(), 4 * turned.size()));
}

void describe(Run &run)
{
    const task *work = run.work;
    size_t m = work->extent[0], n = work->extent[1], k = work->extent[2];
    bool f64 = work->type == GPURUN_F64, fp8 = task_has(work, "fp8");
    cublasLtCreate(&run.library);
    cublasLtMatmulDescCreate(&run.product,
                             f64                      ? CUBLAS_COMPUTE_64F
                             : task_has(work, "tf32") ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                      : CUBLAS_COMPUTE_32F,
                             f64 ? CUDA_R_64F : CUDA_R_32F);
    cudaDataType_t type = fp8 ? CUDA_R_8F_E4M3 : cuda_type(work->type);
    cublasLtMatrixLayoutCreate(&run.b, type, fp8 ? k : n, fp8 ? n : k, fp8 ? k : n);
    cublasLtMatrixLayoutCreate(&run.a, type, k, m, k);
    cublasLtMatrixLayoutCreate(&run.c, cuda_type(work->out_type), n, m, n);
    if (fp8)
        use_fp8(run, m, n, k);
    cublasLtMatmulPreferenceCreate(&run.preference);
    cublasLtMatmulPreferenceSetAttribute(run.preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &workspace_bytes, sizeof workspace_bytes);
}

void *open_run(const task *work)
{
    if (!task_has(work, "matmul") || task_converts(work) || !CudaRun::select_device(work))
        return nullptr;
    auto run = new Run(work);
    describe(*run);
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(run->library, run->product, run->b, run->a, run->c, run->c,
                                   run->preference, 1, &best, &found);
    if (!found) {
        delete run;
        return nullptr;
    }
    void *workspace = run->allocate(workspace_bytes);
    run->call = [=] {
        const double one = 1, zero = 0; // the bits of zero suit a float too
        const float float_one = 1;
        auto alpha = work->type == GPURUN_F64 ? static_cast<const void *>(&one) : &float_one;
        auto status =
            cublasLtMatmul(run->library, run->product, alpha, run->inputs[1], run->b,
                           run->inputs[0], run->a, &zero, run->outputs[0], run->c, run->outputs[0],
                           run->c, &best.algo, workspace, workspace_bytes, nullptr);
        return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorLaunchFailure;
    };
    return static_cast<CudaRun *>(run);
}

} // namespace

const peer cublas_peer = CudaRun::as_peer("cuBLAS", open_run);
