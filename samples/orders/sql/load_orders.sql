CREATE PROCEDURE etl.load_orders @first_day date = '2024-01-01'
AS
BEGIN
    SET NOCOUNT ON;

    SELECT order_id, CAST('web' AS varchar(10)) AS channel, customer_id, ordered_on, amount
    INTO #orders
    FROM raw.web_orders
    WHERE ordered_on >= @first_day;

    -- Paid store orders
    INSERT INTO #orders
    SELECT receipt_no, 'store', customer_id, sold_on, total
    FROM raw.store_orders
    WHERE sold_on >= @first_day AND status = 'paid';

    -- Remove test orders
    DELETE o
    FROM #orders AS o
    INNER JOIN raw.test_accounts AS t ON t.customer_id = o.customer_id;

    TRUNCATE TABLE dw.orders;
    INSERT INTO dw.orders SELECT * FROM #orders;
END;
